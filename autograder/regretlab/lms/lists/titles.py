"""The titles that a list's columns may have. Letter case, spaces and punctuation are ignored.

Those in German, French and Spanish include Moodle's.
"""

EMAIL = (
    *("email", "email address", "student email", "mail"),
    *("E-Mail-Adresse", "Adresse de courriel", "Dirección de correo"),
    *("courriel", "correo", "correo electrónico"),
)
CANVAS_ID = ("canvas_user_id", "lms_user_id", "canvas_id")
EITHER_ID = ("id", "user_id")  # Canvas's own number in some of its files, and not in others
STUDENT = (
    *("student_id", "login_id", "SIS Login ID", "login", "username", "netid"),
    *("Anmeldename", "Nom d'utilisateur", "Nombre de usuario", "id", "student", "identifier"),
    *(*EMAIL, *CANVAS_ID, "user_id", "SIS User ID", "ID number", "SID", "sis_id", "student number"),
    *("ID-Nummer", "Matrikelnummer", "Numéro d'identification", "Número de ID"),
)
LAST_NAME = (
    "last_name",
    "surname",
    "family name",
    "last",
    "Nachname",
    "Nom de famille",
    "Apellido(s)",
)
FIRST_NAME = (
    "first_name",
    "given name",
    "first",
    "forename",
    "forenames",
    "Vorname",
    "Prénom",
    "Nombre",
)
FULL_NAME = ("name", "full name", "student name", "name (last, first)")
NAME = (*FULL_NAME, "student")
WHO = (*STUDENT, *FULL_NAME, *FIRST_NAME, *LAST_NAME)
ALL_GROUPS = ("groups", "Gruppen", "Groupes", "Grupos")  # a cell may have several
GROUP = (
    *("group", "group_name", "team", "team name", "pair", "group number", "team number"),
    *("group no", "team no", "project group", "project team"),
    *("Gruppe", "Groupe", "Grupo", *ALL_GROUPS),
)
DAYS = ("days", "extension", "extra days", "extension days")
UNTIL = ("until", "due", "due date", "deadline", "new due date", "new deadline")
EXCUSED = ("excused", "excuse")
TIME = ("submitted_at", "submitted", "submitted_utc", "time", "timestamp", "submission time")
ZONE = ("timezone", "zone", "tz")
