"""The topics of each section, and what has to be said of each."""

from grader.documents import Topic, Words

from . import vocabulary as v

SEVERAL_LAYERS = v.MULTILAYER | Words("couches|layers")
ONE_UNIT = (
    v.ANY_PERCEPTRON
    | v.XOR
    | Words(r"""
        (?:non ?)?lineaire|(?:non ?)?linear|separa|droite|lines?\b|hyperplan|frontiere|boundar
        (?:un|one) (?:neuron|unit)|ne suffi
    """)
)
UNITS = v.SIZES | v.COUNT | Words(r"couche|layer|architecture|reseau|network|model|linear ?\(")
BUILDING = (
    v.SIZES
    | v.COUNT
    | Words(r"""
        entree|input|sortie|output|cachee|hidden|biais|bias|matri|activation|sigmo|tanh|relu|dense
        list|taille|size|connect|relie|w(?:\[l\])? ?[·*.@]? ?[xa]\b
    """)
)
BACKWARD_PASS = v.BACKPROPAGATION | Words(r"""
    (?:la|en) chaine|chain rule|δ|(?:erreur|gradient|error).{0,80}(?:transpos|remont)
    (?:multipli|scal).{0,80}(?:derivee|derivative|slope|transpos)
""")
GOING_BACK = Words(r"""
    chaine\b|chain rule|deriv|delta|δ|∂|gradient|transpos|precedente|previous|slope|pente|remont
    erreur|error|propage|multipli
""")
COST = Words(r"cout|perte|loss|cost|mse\b|erreur quadrati|squared? (?:error|diff)|entrop|minimi")
WHICH_COST = Words(r"""
    mse\b|quadrati|squared?|carre|\w*entrop|descente|(?:by|with) gradient desc|1/2|½|frac\{1\}
""")
DATA_SETS = Words(r"""
    jeux?\b|data ?set|moons?|lunes?|cercles?|circles?|spiral|iris|mnist|cancer|wine|digits
""")
# No list holds every data set, so any score that is not XOR's counts.
SCORE = Words(
    r"(?:sur|on) [a-z].{0,200}\d ?%|\d ?%.{0,200} (?:sur|on) |test|accuracy|precision|score"
)
SIZE = v.WIDTH | v.DEPTH | v.COUNT
COMPARED = v.CHANGE | v.COUNT | Words(r"\d+(?:[.,]\d+)? ?%")
TABLE_OF_SIZES = Words(r"^(?:neurones|couches cachees|hidden|architecture)\b[^.]*$")
CURVE = Words(r"courbe|curve|perte|loss|cout\b|mse\b|(?:erreur|error).{0,60}valid|validation err")
# With an object, these verbs tell what the writer changed, and not how a curve moves.
NO_OBJECT = r"\b(?! (?:l[ea]s?|the|our|notre) | l')"
FALLS = Words(r"""
    (?:re)?descend|decroi|diminu|baiss|chut|plong|s'effondr|se redui|s'amelior|passe de \d
    fall|fell|drop(?! ?out)|decreas|declin|decay|improve|(?:go(?:es|ing)?|went) down
""")
RISES = Words(rf"""
    monte|remont|grimp|explos|s'envol|rebondi|hausse|se degrad|(?:augmente|croit|croisse)(?:nt)?
    +{NO_OBJECT}
    ris(?:e|ing)|rose|climb|increased|(?:increases|grows|grew){NO_OBJECT}|(?:go(?:es|ing)?|went) up
""")
SETTLES = Words(r"""
    plateau|palier|stabili[sz]|stagn|converg|plafonn|s'aplati|se tass|tend(?:ent)? vers
    flat|level(?:s|led)? off|(?:rest\w+|stays?|remains?) (?:stable|constant)
""")
WAVERS = Words("oscill|fluctu|dents de scie|zig ?zag")
KEEPS_OR_PARTS = Words(r"""
    sui(?:t|vent)\b|proches?\b|diverg|s'ecart|s'eloign|se (?:separ|crois|rejoi|superpos|confond)
    follow|close\b|overlap|(?:drift|move|pull)\w* apart
""")
TREND = FALLS | RISES | SETTLES | WAVERS | KEEPS_OR_PARTS
WEIGHING = Words(r"""
    avantage|atout|forces\b|points? (?:fort|faible)|qualites|inconvenient|faiblesse|defauts\b
    advantage|strength(?:s| is)|pros\b|disadvantage|drawback|weakness|downside|cons\b
""")
TRAITS = Words(r"""
    non ?linea|frontiere|boundar|flexib|souple|expressi|feature|shape|formes?\b|puissan|interpret
    hyper ?param|regl(?:age|er)|tun(?:e|ing)|boite noire|black box|opaque|lent|slow|temps de calcul
    local minim|minim(?:um|a|ums) loca|convex|beaucoup d'ex|(?:lots? of|more) data
""")
SIGNS_OF_OVERFITTING = (v.MEASURE | v.SIZES) | Words(r"""
    valid|test|bruit|nois|generali|ecart|gap\b|capacit|param|trop|too\b|exemples|examples
    neuron|node|unit|taille|weights
""")
REMEDY = (
    v.CHANGE
    | v.MEASURE
    | Words(r"""
        poids|weights|neuron|units|valid|liss|smooth|ecart|gap\b|limit|redu[ic]|prevent|evit|remed
    """)
)
OUTLOOK = Words(r"ensuite|la suite|prochain|futur|perspective|rest\w+ a\b|next|more time")
WORK_DONE = (
    v.SPECIFIC
    | v.THIS_LAB
    | Words("reseau|network|perceptron|implement|train|entrain|model|apprentissage")
)
DONE_OR_NEXT = WORK_DONE | OUTLOOK

BACKPROPAGATION = Topic(BACKWARD_PASS, GOING_BACK, at_least=2)
STRENGTHS = Topic(WEIGHING, WEIGHING | TRAITS, at_least=3, reach=2) | Topic(
    Words(r"mais\b|but\b|revanche|however"), TRAITS, at_least=3
)
TOPICS = {
    "introduction": {"simple-to-multilayer": Topic(SEVERAL_LAYERS, ONE_UNIT, at_least=2, reach=3)},
    "methods": {
        "architecture": Topic(UNITS, BUILDING, at_least=3),
        "backpropagation": BACKPROPAGATION,
        "cost": Topic(COST | Words("au carre"), WHICH_COST),
    },
    "results": {
        "xor": Topic(
            v.XOR.not_after("contrairement au ", "unlike "), v.SUCCESS | v.FAILURE | v.MEASURE
        ),
        "datasets": Topic(DATA_SETS, v.MEASURE | v.SUCCESS.not_after("pas ", "not "), reach=0)
        | Topic(SCORE, v.MEASURE, reach=0, unless=v.XOR),
        "architecture-effect": Topic(SIZE, v.CHANGE, reach=0)
        | Topic(v.WIDTH | v.DEPTH | Words("architectures|capacit"), COMPARED, at_least=3)
        | Topic(v.COUNT, COMPARED, at_least=4)  # the count itself is one
        | Topic(TABLE_OF_SIZES, v.MEASURE, at_least=2)
        | Topic(v.SIZES, v.SIZES, at_least=2),
        "curves": Topic(CURVE, TREND, reach=0) | Topic(Words("courbe|curve"), TREND),
    },
    "discussion": {
        "strengths-weaknesses": STRENGTHS,
        "overfitting": Topic(v.OVERFITTING, SIGNS_OF_OVERFITTING, unless=v.REGULARISERS)
        | Topic(v.OVERFITTING, SIGNS_OF_OVERFITTING, at_least=2),  # not only named by its remedy
        "regularisation": Topic(v.REGULARISERS | Words("regulari[sz]"), REMEDY),
    },
    "conclusion": {"summary-outlook": Topic(WORK_DONE, DONE_OR_NEXT, at_least=2, reach=2)},
}
# Under the heading that calls for them, these topics need less to be recognised.
IN_ITS_SECTION = {
    "architecture": Topic(UNITS, BUILDING, at_least=2),
    "backpropagation": BACKPROPAGATION
    | Topic(v.BACKPROPAGATION, Words(r"chaine|chain rule|deriv|δ|∂")),
    "strengths-weaknesses": STRENGTHS | Topic(TRAITS, WEIGHING | TRAITS, at_least=3, reach=4),
}
