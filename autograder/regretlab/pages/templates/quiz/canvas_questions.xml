{% from "quiz/question.html" import in_a_bank, number, option %}
{% macro field(label, entry) -%}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}
{# Canvas takes the width from an <mspace>, but not from an <mpadded>. #}
{% macro material(html) -%}
{% set kept = html.replace("<mspace" | safe, "<mpadded" | safe).replace("/mspace>" | safe, "/mpadded>" | safe) %}
<material><mattext texttype="text/html">{{ kept | forceescape }}</mattext></material>
{%- endmacro %}
{# Canvas rounds what a student types to four places, unless one of the answers is "with precision".
   It knows that kind by its bounds: plain decimals, half a unit in the last place to either side. #}
{% macro with_precision(value) %}
{% set places = [11 - ("%.11e" % value).partition("e")[2] | int, 0] | max %}
{% set middle, half = "%.*f" % (places, value), 0.5 / 10 ** places %}
<respcondition continue="No">
<conditionvar><or>
<varequal respident="response1">{{ middle }}</varequal>
<and>
<vargt respident="response1">{{ "%.*f" % (places + 1, middle | float - half) }}</vargt>
<varlte respident="response1">{{ "%.*f" % (places + 1, middle | float + half) }}</varlte>
</and>
</or></conditionvar>
<setvar action="Set" varname="SCORE">100</setvar>
</respcondition>
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ id }}" title="{{ quiz.name }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for bank in quiz.banks %}
{% set group, title = "%s_%d" % (id, loop.index), "Question %d" % loop.index %}
<section ident="{{ group }}" title="{{ title }}">
<selection_ordering><selection>
<selection_number>1</selection_number>
<selection_extension><points_per_item>1</points_per_item></selection_extension>
</selection></selection_ordering>
{% for question in bank %}
<item ident="{{ group }}_{{ loop.index }}" title="{{ title }}">
<itemmetadata><qtimetadata>
{{ field("question_type", "multiple_choice_question" if question.letters else "numerical_question") }}
{{ field("points_possible", 1) }}
</qtimetadata></itemmetadata>
<presentation>
{{ material(("<div>%s</div>" | safe) % in_a_bank(question)) }}
{% if question.letters %}
<response_lid ident="response1" rcardinality="Single"><render_choice>
{% for letter in question.letters %}
<response_label ident="{{ letter }}">{{ material(option(question, loop.index0)) }}</response_label>
{% endfor %}
</render_choice></response_lid>
{% else %}
<response_str ident="response1" rcardinality="Single"><render_fib fibtype="Decimal"><response_label ident="answer1"/></render_fib></response_str>
{% endif %}
</presentation>
<resprocessing>
<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
<respcondition continue="No">
<conditionvar>
{% if question.letters %}
<varequal respident="response1">{{ question.key }}</varequal>
{% else %}
{% set margin = (question.right * question.tolerance) | abs %}
<vargte respident="response1">{{ number(question.right - margin) }}</vargte>
<varlte respident="response1">{{ number(question.right + margin) }}</varlte>
{% endif %}
</conditionvar>
<setvar action="Set" varname="SCORE">100</setvar>
</respcondition>
{% if not question.letters %}
{{ with_precision(question.right) }}
{% endif %}
</resprocessing>
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
