<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ id }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
<title>{{ quiz.name }}</title>
<quiz_type>assignment</quiz_type>
<points_possible>{{ quiz.banks | length }}</points_possible>
<allowed_attempts>1</allowed_attempts>
<shuffle_answers>true</shuffle_answers>
<hide_results>always</hide_results>
<show_correct_answers>false</show_correct_answers>
<available>false</available>
</quiz>
