{% from "quiz/question.html" import in_a_bank, number, option %}
{# Moodle rewrites HTML as it shows it, even in code: (n) becomes an emoticon, _____ the answer
   box, @@PLUGINFILE@@ an address, and near \( or $$ the tags within braces become text. It
   overlooks character references. <nolink> keeps the names of activities from becoming links.
   Outside CDATA, the importer drops a space between two escaped signs, such as two tags. #}
{% macro text(html) -%}
{% set kept = namespace(html=html) %}
{% for sign in "()-_@\\${]" %}
{% set kept.html = kept.html.replace(sign, ("&#%d;" % sign.encode()[0]) | safe) %}
{% endfor %}
<text><![CDATA[<nolink>{{ kept.html }}</nolink>]]></text>
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for bank in quiz.banks %}
{% set title = "%d %s" % (loop.index, quiz.asked[loop.index0].rpartition("/")[2]) %}
<question type="category">
<category><text>$course$/top/{{ quiz.name }}/{{ title }}</text></category>
</question>
{% for question in bank %}
<question type="{{ 'multichoice' if question.letters else 'numerical' }}">
<name><text>{{ quiz.name }} {{ title }} {{ "%02d" % loop.index }}</text></name>
<questiontext format="html">{{ text(in_a_bank(question)) }}</questiontext>
<defaultgrade>1</defaultgrade>
{% if question.letters %}
<single>true</single>
<shuffleanswers>true</shuffleanswers>
<answernumbering>ABCD</answernumbering>
{% for letter in question.letters %}
<answer fraction="{{ 100 if letter == question.key else 0 }}" format="html">{{ text(option(question, loop.index0)) }}</answer>
{% endfor %}
{% else %}
<answer fraction="100"><text>{{ number(question.right) }}</text><tolerance>{{ number((question.right * question.tolerance) | abs) }}</tolerance></answer>
{% endif %}
</question>
{% endfor %}
{% endfor %}
</quiz>
