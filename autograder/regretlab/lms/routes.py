"""Under which of the LMS's numbers a student's page goes back, and who will read it then."""

from collections import defaultdict

from regretlab.lms.moodle_names import DEFAULT_GROUP
from regretlab.record.decisions import CANVAS, MOODLE, Account
from regretlab.record.standing import Record, Standing


class Undeliverable(Exception):
    """The message says why."""


class Routes:
    def __init__(self, record: Record, name: str) -> None:
        self._record, self._assignment, self._name = record, record[name], name
        self._accounts: dict[str, Account] = {}
        # Of a student's two accounts, the one that handed in work comes last, and is used.
        for id_, account in sorted(self._assignment.accounts.items(), key=lambda r: r[1].sent):
            self._accounts[record.people.main(id_)] = account
        self._teams: dict[str, set[str]] = defaultdict(set)
        for student, account in self._accounts.items():
            if account.team and not account.group and student not in record.people.dropped:
                self._teams[account.team].add(student)
        self._members: dict[str, list[Standing]] = {}  # worked out once for each group
        self._has_groups = any(each.group or each.team for each in self._accounts.values())

    def of(self, standing: Standing) -> tuple[Account, list[Standing]]:
        """The account to send their page to; and the group, if all of that will read it."""
        own = self._accounts.get(standing.student)
        if own and own.lms == MOODLE and own.listed and (own.sent or not self._has_groups):
            return own, []
        if own and own.listed is False and own.lms == MOODLE:
            raise Undeliverable("their number may be a group's, as the worksheet does not have it")
        if own and own.lms == CANVAS and own.listed and not (own.team or standing.partners):
            return own, []
        account = own if own and own.sent else self._groups_account(standing, own)
        return account, self._readers(standing, account)

    def _groups_account(self, standing: Standing, own: Account | None) -> Account:
        by_owner = (self._assignment.accounts.get(each) for each in standing.work.owners)
        by_partner = map(self._accounts.get, standing.partners)
        for account in filter(None, [*by_owner, *by_partner]):
            if account.id == DEFAULT_GROUP and account.group:
                raise Undeliverable("Moodle takes no file for a student who is in no group")
            is_theirs = not (own and own.team and account.team) or own.team == account.team
            if is_theirs and account.group and account.lms == MOODLE:
                return account
            # Canvas's zip has an account only for the member whose number it bears.
            if is_theirs and account.is_canvas_user and account.sent and (account.team or not own):
                return account
        raise Undeliverable(
            "a partner uploaded the work, and the LMS is not known to have them in that group"
            if standing.partners
            else "their work did not come from the LMS"
        )

    def _readers(self, standing: Standing, account: Account) -> list[Standing]:
        if standing.student not in self._members:
            team = self._record.standings(self._name, [standing.student]).students
            self._members |= dict.fromkeys(team, list(team.values()))
        members = self._members[standing.student]
        if others := self._teams.get(account.team, set()) - {each.student for each in members}:
            raise Undeliverable(
                f"{account.lms} would show their page to {', '.join(sorted(others))}, who is in "
                "their group there and not here"
            )
        shared = {wait.reason for wait in standing.doubts}
        if held := [m.student for m in members if {w.reason for w in m.doubts} - shared]:
            raise Undeliverable(f"their group's page would reach {held[0]}, who waits")
        return members
