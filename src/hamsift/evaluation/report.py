"""An evaluation as one HTML page that runs nothing and fetches nothing."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from hamsift.evaluation import charts, findings
from hamsift.evaluation.findings import percent
from hamsift.evaluation.metrics import Confusion, rank
from hamsift.evaluation.mistakes import Mistake
from hamsift.evaluation.record import Evaluation
from hamsift.plumbing.files import written_whole

INDICATORS = 15

PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hamsift evaluation</title>
<style>{style}</style>
</head>
<body><main>
{body}
</main></body>
</html>
"""


def write_report(path: Path, evaluation: Evaluation, title: str) -> None:
    """The page quotes messages, so only its owner may read it."""
    with written_whole(path) as file:
        file.write(render(evaluation, title).encode())


def render(evaluation: Evaluation, title: str) -> str:
    parts = [
        _heading(evaluation, title),
        *(f'<p class="caution">{_text(line)}</p>' for line in findings.cautions(evaluation)),
        _section("Verdicts", _verdicts(evaluation)),
        _section("Scores", _charts(evaluation)),
        _section("Top indicators", _indicators(evaluation)),
        _section("Worst mistakes", _mistakes(evaluation)),
    ]
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    return PAGE.format(style=style, body="\n".join(parts))


def _heading(evaluation: Evaluation, title: str) -> str:
    metrics = evaluation.metrics
    return (
        f'<header><p class="brand">hamsift evaluation</p><h1>'
        f'<span class="ham">{metrics.fp:,} of {metrics.ham:,} ham lost</span>, '
        f'<span class="spam">{metrics.tp:,} of {metrics.spam:,} spam caught</span></h1>'
        f"<p>{_text(title)}<br>{_text(findings.setup(evaluation))}</p></header>"
    )


def _verdicts(evaluation: Evaluation) -> Iterator[str]:
    metrics, taught = evaluation.metrics, evaluation.taught
    balance = _balance("Learned", taught["ham"], taught["spam"])
    balance += _balance("Tested", metrics.ham, metrics.spam)
    yield _column([_card("Confusion matrix", _matrix(metrics)), _card("Class balance", balance)])
    rows = "".join(
        f"<tr><th>{name}</th><td><b>{value}</b></td><td>{meaning}</td></tr>"
        for name, value, meaning in findings.rows(evaluation)
    )
    yield _card("Figures", f'<table class="figures">{rows}</table>')


def _matrix(counts: Confusion) -> str:
    def cell(count: int, name: str, style: str) -> str:
        return f'<td class="{style}"><b>{count:,}</b>{name}</td>'

    return (
        '<table class="matrix"><tr><td></td><th>called HAM</th><th>called SPAM</th></tr>'
        f"<tr><th>ham</th>{cell(counts.tn, 'kept (TN)', 'ham')}"
        f"{cell(counts.fp, 'lost (FP)', 'wrong')}</tr>"
        f"<tr><th>spam</th>{cell(counts.fn, 'missed (FN)', 'wrong')}"
        f"{cell(counts.tp, 'caught (TP)', 'spam')}</tr></table>"
    )


def _balance(name: str, ham: int, spam: int) -> str:
    return (
        f'<p class="balance"><b>{name}</b> <span>{ham:,} ham, {spam:,} spam</span></p>'
        f'<div class="stack"><i class="ham" style="flex:{ham}"></i>'
        f'<i class="spam" style="flex:{spam}"></i></div>'
    )


def _charts(evaluation: Evaluation) -> Iterator[str]:
    outcomes = evaluation.outcomes
    if ranking := rank(outcomes):
        note = "Each threshold trades one error for the other. The dot is the threshold in use."
        yield _card("ROC", charts.roc(ranking, evaluation.metrics), note)
    histogram = charts.histogram(outcomes, evaluation.filter.settings.threshold)
    note = f"{_key('ham', 'ham')}{_key('spam', 'spam')}The dashed line is the threshold."
    yield _card("Score histogram", histogram, note)
    note = "Honest scores lie on the diagonal. A larger dot stands for more messages."
    yield _card("Reliability", charts.calibration(outcomes), note)
    if evaluation.curve:
        axis = "messages so far" if evaluation.is_online else "messages learned"
        note = _key("ham", "ham lost") + _key("spam", "spam missed") + _key("ink", "1-AUC")
        yield _card("Learning curve", charts.learning(evaluation.curve, axis), note)


def _indicators(evaluation: Evaluation) -> Iterator[str]:
    top = evaluation.filter.top(INDICATORS)
    for label, indicators in (("ham", top.ham), ("spam", top.spam)):
        weights = [(each.feature, each.score) for each in indicators]
        yield _card(f"Of {label}", _bars(weights), "The log-likelihood ratio of each feature.")


def _mistakes(evaluation: Evaluation) -> Iterator[str]:
    worst = evaluation.mistakes.of
    for name, mistakes in (("Ham called SPAM", worst["ham"]), ("Spam called HAM", worst["spam"])):
        yield _column([_card(name, "".join(map(_mistake, mistakes)) or "<p>None.</p>")])


def _mistake(mistake: Mistake) -> str:
    subject = f"<h4>{_text(mistake.subject)}</h4>" if mistake.subject else ""
    return (
        f'<article><p class="where">{_text(mistake.place)}<br>spam score '
        f"{percent(mistake.spam_score)} · log-odds {mistake.log_odds:+.1f}</p>{subject}"
        f"<blockquote>{_text(mistake.excerpt) or '(no text)'}</blockquote>"
        f"{_bars(mistake.evidence)}</article>"
    )


def _bars(weights: Sequence[tuple[str, float]]) -> str:
    longest = max((abs(weight) for _, weight in weights), default=0) or 1
    rows = "".join(
        f'<tr><th>{_text(feature)}</th><td><i class="{"spam" if weight > 0 else "ham"}" '
        f'style="width:{abs(weight) / longest:.0%}"></i></td><td>{weight:+.2f}</td></tr>'
        for feature, weight in weights
    )
    return f'<table class="bars">{rows}</table>'


def _section(name: str, cards: Iterable[str]) -> str:
    return f'<section><h2>{name}</h2><div class="cards">{"".join(cards)}</div></section>'


def _column(cards: Iterable[str]) -> str:
    return f'<div class="column">{"".join(cards)}</div>'


def _card(name: str, content: str, note: str = "") -> str:
    note = note and f'<p class="note">{note}</p>'
    return f'<div class="card"><h3>{name}</h3>{content}{note}</div>'


def _key(style: str, name: str) -> str:
    return f'<span class="key"><i class="{style}"></i>{name}</span>'


def _text(text: str) -> str:
    """Outside text, with nothing left in it that is markup or that reorders the page."""
    return escape("".join(char if char.isprintable() else "\ufffd" for char in text))
