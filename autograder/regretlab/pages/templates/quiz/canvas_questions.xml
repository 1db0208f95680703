{% from "quiz/question.html" import statement, option, within %}
{% macro field(label, entry) -%}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro -%}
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
<material><mattext texttype="text/html">{% filter forceescape %}<div>
{{ statement(question) }}
{% if not question.letters %}<p><em>Give a decimal number, {{ within(question) }}.</em></p>{% endif %}
</div>{% endfilter %}</mattext></material>
{% if question.letters %}
<response_lid ident="response1" rcardinality="Single"><render_choice>
{% for letter in question.letters %}
<response_label ident="{{ letter }}"><material><mattext texttype="text/html">{{ option(question, loop.index0) | forceescape }}</mattext></material></response_label>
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
<vargte respident="response1">{{ "%.12g" % (question.right - margin) }}</vargte>
<varlte respident="response1">{{ "%.12g" % (question.right + margin) }}</varlte>
{% endif %}
</conditionvar>
<setvar action="Set" varname="SCORE">100</setvar>
</respcondition>
</resprocessing>
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
