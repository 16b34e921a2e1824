"""The five kinds of figure, and the comparison with the simple perceptron."""

from grader.documents import Documents, Gallery, Kind, Words, plain, sort_figures

from . import vocabulary as v

SIMPLE, MULTI = r"(?:simple|single|perceptron(?! ?multi))", r"(?:mlp|pmc|multi|reseau|network)"
KINDS = {
    "overfitting": Kind(
        v.OVERFITTING
        | Words("regulari[sz]|early stop|arret (?:precoce|anticipe)|generali[sz]ation gap")
    ),
    "architectures": Kind(
        Words(r"""
            architectures|archis\b|archs\b
            (?:compar|impact|effe[ct]|influence|selon|fonction d|par |by |per |vs).{0,30}arch
            arch\w* .{0,20}(?:compar|impact|effect|perf|accura|stud|sweep|result)
            (?:nombre de|nb) (?:neurones|couches)|number of (?:hidden )?(?:neurons|units|layers)
            (?:hidden|layer|network) (?:size|width)|width\b|depth\b|largeur|profondeur
            taille (?:de la couche|du reseau)
        """)
    ),
    "weights": Kind(
        Words(r"poids(?! initia)|(?<!initial )weights?\b(?! decay| init)|hinton"),
        code=Words(r"(?:imshow|matshow|heatmap|hist|pcolormesh)\(.{0,60}(?:weights|poids)"),
    ),
    "decision": Kind(
        Words(r"decision|frontiere|boundar|surface|regions?\b|separatrice"),
        code=Words(r"contourf?\("),
    ),
    "curves": Kind(
        Words(r"""
            courbes? (?:d'|de l'|de la |de |du )?(?:appr|entrain|valid|cout|erreur|precision)
            courbes?\.|(?:learning|training|validation|accuracy|error|cost) ?curve|curves?\.|loss
            perte|convergence|histor|train\w* (?:and|vs\.?|/) val\w* (?:error|accuracy|cost)
            (?:erreur|cout|precision|exactitude)s?\W.{0,20}(?:entrain|appr).{0,25}valid
            (?:evolution|au fil|au cours).{0,40}(?:erreur|cout|epo|entrain|appr)
            (?:par|per|over|vs|by) epo
        """),
        code=Words(r"(?:plot|semilogy)\(.{0,60}(?:history|loss|perte)"),
    ),
    "comparison": Kind(
        Words(rf"""
            {SIMPLE}.{{0,40}}\b(?:vs|versus|contre|face|against|et|and|compar\w+)\b.{{0,40}}{MULTI}
            {MULTI}.{{0,40}}\b(?:vs|versus|contre|face|against|et|and|compar\w+)\b.{{0,40}}{SIMPLE}
            compar.{{0,40}}(?:simple|perceptron)|perceptrons? (?:simple )?compar
        """)
    ),
}
OTHER_PICTURES = Words(r"""
    logo|icon|badge|banner|schema|diagram(?!me en)|confusion|activation|derive|sigmoid\w*\.|roc\b
    equation|formule|data ?set\w*\.|donnees\.|initiali[sz]|learning rate|taux d'appr|gradient check
    universit
""")


def find_figures(documents: Documents, earlier: set[str], compared: bool) -> Gallery:
    """`earlier` are the files of the earlier lab. If `compared`, the text has the comparison."""
    figures = [
        figure
        for figure in documents.figures
        if not _is_earlier_lab(
            figure.file, f"{figure.name} {figure.caption} {figure.code}", earlier
        )
    ]
    plots = (plot for plot in documents.plots if not _is_earlier_lab(plot.file, plot.code, earlier))
    kinds = dict(KINDS)
    if compared:  # then no picture could add to it, and none is a doubt
        del kinds["comparison"]
    return sort_figures(figures, plots, kinds, OTHER_PICTURES | KINDS["comparison"].words)


EARLIER = v.SIMPLE_PERCEPTRON | Words(r"""
    (?:tp|lab) ?0?1\b|heaviside|(?:porte|gate) (?:and|or)\b|(?:and|or) gate
""")
OURS = v.THIS_LAB | Words(r"""
    (?:tp|lab) ?0?2\b|compar|vs\b|versus|reseau|network|couches|architecture
""")


def _is_earlier_lab(file: str, words: str, earlier: set[str]) -> bool:
    text = plain(f"{file} {words}")
    return not OURS.occur_in(text) and (file in earlier or EARLIER.occur_in(text))
