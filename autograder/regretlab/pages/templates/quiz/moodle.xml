{% from "quiz/question.html" import statement, option, within %}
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
<questiontext format="html"><text>{% filter forceescape %}
{{ statement(question) }}
{% if not question.letters %}<p><em>Give a decimal number, {{ within(question) }}.</em></p>{% endif %}
{% endfilter %}</text></questiontext>
<defaultgrade>1</defaultgrade>
{% if question.letters %}
<single>true</single>
<shuffleanswers>true</shuffleanswers>
<answernumbering>ABCD</answernumbering>
{% for letter in question.letters %}
<answer fraction="{{ 100 if letter == question.key else 0 }}" format="html"><text>{{ option(question, loop.index0) | forceescape }}</text></answer>
{% endfor %}
{% else %}
<answer fraction="100"><text>{{ "%.12g" % question.right }}</text><tolerance>{{ "%.12g" % ((question.right * question.tolerance) | abs) }}</tolerance></answer>
{% endif %}
</question>
{% endfor %}
{% endfor %}
</quiz>
