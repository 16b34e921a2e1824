"""The five kinds of figure, and the comparison with the simple perceptron."""

from posixpath import dirname

from grader.documents import Documents, Figure, Gallery, Kind, Words, plain, sort_figures

from . import vocabulary as v

SIMPLE, MULTI = r"(?:simple|single|perceptron(?! ?multi))", r"(?:mlp|pmc|multi|reseau|network)"
SHAPE = "(?:arch|width|depth|largeur|profondeur)"
UNITS = r"(?:hidden|cache|neuron|unit|node|couche|layer)"
SCORE = Words(r"loss|perte|err(?:or|eur)|cout|cost|mse\b|accura|precision|exactitude|score")
# "8 neurons", "hidden size = 8", "[2, 8, 1]" and "MLP 2-8-1", but no rank, date or row of ticks.
SIZES = Words(rf"""
    (?<![\d.])(?<!figure )\d+ ?{UNITS}(?![a-z]* \d)
    (?:hidden[a-z ]{{0,12}}|{UNITS}e?s ?)[=:] ?\d+
    [1-9]\d*(?:, ?[1-9]\d*){{2,}} ?[\])}}]
    (?<=[a-z:] )(?:(?:[2-9]|[1-9]\d\d?)[ -]){{2,}}(?:[1-9]|10)(?![ -]?\d|\.\d)
""")
# A label that names units without counting them, on a plot that does not go by epochs.
AXIS_OF_UNITS = Words(rf"^(?!.*(?:epo|iter|step)).*\| [^|\d]{{0,30}}{UNITS}[^|\d]{{0,30}}(?:\||$)")
GRID = "(?:imshow|matshow|heatmap|hist|pcolormesh)"
# Between backticks, a name follows a course's `[names]`.
WEIGHTS, HISTORY = (plain(name.strip("`")) for name in ("`weights`", "`history`"))
KINDS = {
    "overfitting": Kind(
        v.OVERFITTING | Words("regulari[sz]|early stop|arret (?:precoce|anticipe)"),
        purpose=True,
        discussed=True,
        backed_by=Words(r"val(?:id|\b)|test"),
    ),
    "architectures": Kind(
        Words(rf"""
            architectures|archi?s\b|(?<=\| )architecture(?= \||$)
            (?:compar|impact|effe[ct]|influence|selon|fonction d|par |by |per |vs)
            +[^|]{{0,30}}{SHAPE}
            {SHAPE}\w* [^|]{{0,20}}(?:compar|impact|effect|perf|stud|sweep|result)
            (?:nombre|nb|number|taille|size|dimension)s? (?:(?:de|des|la|of|the) ){{0,2}}{UNITS}
            (?:hidden|layer|network)s? (?:size|width|dim)
            (?<!\d)(?P<count>\d+) (?P<unit>{UNITS}).*\b(?!(?P=count) )\d+ (?P=unit)
            (?P<sizes>\[\d+, ?\d[\d, ]*\]).*(?!(?P=sizes))\[\d+, ?\d[\d, ]*\]
        """),
        axes=(SCORE, Words("width|depth|largeur|profondeur") | AXIS_OF_UNITS),
        varies=SIZES,
        purpose=True,
        discussed=True,
        backed_by=SIZES | Words(f"{UNITS}|{SHAPE}|model"),
    ),
    "weights": Kind(
        Words(r"poids(?! initia)|(?<!initial )weights?\b(?! decay| init)|hinton"),
        code=Words(rf"{GRID}\(.{{0,60}}(?:weights|poids|\.{WEIGHTS}\b)"),
        shape="tiles",
    ),
    "decision": Kind(
        Words(r"decision|frontiere|boundar|surface|regions?\b|separatrice"),
        code=Words(r"contourf?\("),
        shape="regions",
        likely_shape="points",
    ),
    "curves": Kind(
        Words(r"""
            courbes? (?:d'|de (?:l'|la )?|du )?(?:appr|entrain|valid|cout|erreur|precis)
            (?:learning|training|validation|accuracy|error|cost) ?curve|(?:courbe|curve)s?\.
            loss|perte|convergence\.|histor[yi]
        """),
        code=Words(rf"(?:plot|semilogy)\(.{{0,60}}(?:history|loss|perte|\.{HISTORY}\b)"),
        axes=(SCORE, Words("epo(?:ch|que)|iteration|step|evolution|(?:en)?train[^|]{0,20}valid")),
        shape="curve",
        ruled_out_by="regions",
    ),
    "comparison": Kind(
        Words(rf"""
            {SIMPLE}.{{0,40}}\b(?:vs|versus|contre|face|against|et|and|compar\w+)\b.{{0,40}}{MULTI}
            {MULTI}.{{0,40}}\b(?:vs|versus|contre|face|against|et|and|compar\w+)\b.{{0,40}}{SIMPLE}
            compar.{{0,40}}(?:simple|perceptron)|perceptrons? (?:simple )?compar
        """),
        purpose=True,
    ),
}
EARLIER = v.SIMPLE_PERCEPTRON | Words(r"""
    (?:tp|lab) ?0?1\b|heaviside|(?:porte|gate) (?:and|or)\b|(?:and|or) gate
""")
OURS = v.THIS_LAB | Words(r"""
    (?:tp|lab) ?0?2\b|compar|vs\b|versus|reseau|network|couches|architecture
""")


def find_figures(documents: Documents, earlier: set[str], compared: bool) -> Gallery:
    """`earlier` are the files of the earlier lab. If `compared`, the text has the comparison."""
    reports = {document.file for document in documents.documents if not document.comments} - earlier
    folders = sorted({dirname(file) + "/" for file in reports}, key=len, reverse=True)

    def of_earlier_lab(file: str, words: str) -> bool:
        # This lab's report may be in a folder of any name, and so may what lies beside it.
        path = next((file.removeprefix(f) for f in folders if file.startswith(f)), file)
        text = plain(f"{'' if file in reports else path} {words}")
        return not OURS.occur_in(text) and (file in earlier or EARLIER.occur_in(text))

    def leave_out(figure: Figure) -> bool:
        return of_earlier_lab(figure.file, " ".join((figure.caption, figure.code, *figure.labels)))

    plots = (plot for plot in documents.plots if not of_earlier_lab(plot.file, plot.code))
    kinds = {name: kind for name, kind in KINDS.items() if not (compared and name == "comparison")}
    return sort_figures(documents.figures, plots, kinds, leave_out=leave_out)
