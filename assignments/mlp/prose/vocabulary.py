"""Words that several rules share. See `grader.documents.Words` for how they are matched."""

from grader.documents import Words

# An architecture as students write it: [2, 4, 1], (2,4,1) or 2-4-1.
SIZES = Words(r"[\[(] ?\d+(?: ?[,;] ?\d+){2,} ?[\])]|(?<![\d-])\d{1,4}(?: ?[-–−→] ?\d{1,3}){2,}\b")
MULTILAYER = SIZES | Words(r"""
    multi ?couche|multi ?layer|mlps?\b|pmc\b|couches? (?:\w+ )?(?:cachee|intermediaire)
    (?:neurone|unite)s? cache|hidden (?:layer|neuron|unit|node)|empil|stack
    (?:plusieurs|deux|trois|\d) couches|(?:several|multiple|two|three|\d) layers
""")
BACKPROPAGATION = Words(r"retro ?propag|back ?prop|backward|(?:propagation|passe) (?:en )?arriere")
THIS_LAB = MULTILAYER | BACKPROPAGATION | Words("chaque couche|(?:each|every) layer")
SIMPLE_PERCEPTRON = Words(r"""
    perceptrons? ?(?:simple|mono ?couche|seul)|(?:simple|single|single layer|lone) ?perceptron
    (?:seul|unique) (?:neurone|perceptron)|neurone (?:seul|unique|isole)
    (?:single|lone) (?:\w+ )?(?:neuron|unit)|(?:modele|classifieur)s? lineaire
    linear (?:model|classifier)
""")
ANY_PERCEPTRON = SIMPLE_PERCEPTRON | Words("(?:le|du|au|un|the|a) perceptron(?! ?multi)")

XOR = Words("xor|ou exclusif|exclusive or")
MEASURE = Words(r"""
    \d+(?:[.,]\d+)? ?(?:%|pour ?cent|per ?cent)|(?<!\d)(?:0[.,]\d+|1[.,]0+\b)
    \d+ ?(?:/|sur|of|out of) ?\d+
    \de[-−]\d
""")
COUNT = Words(r"""
    (?:\d+|deux|trois|quatre|huit|two|three|four|eight) (?:hidden )?(?:neuron|unit|node)
""")
SUCCESS = Words(r"""
    resolu(?!tion)|resou[td]|resolv|reussi|appris|apprend|converge(?!nce)|parvien|attein|solve|succe
    learn(?:s|ed|t)\b|reach|correct|parfait|perfect|suffi|enough|right\b|works\b|reprodu|separ
    100 ?%|4 ?(?:/|sur|of|out of) ?4|sans (?:faute|erreur)
""")
FAILURE = Words("echou|echec|bloqu|coinc|stagn|fail|stuck|stall|hasard|jamais|never|cannot")
CHANGE = Words(r"""
    vite\b|rapide|lent(?:e|es|s|ement)?\b|acceler|ralenti|fast|quick|slow|sooner|longer|reliab|fiab
    amelior|degrad|augment|diminu|gagn|gain|mieux|meilleur|pire|apporte|aide|divis|plus long
    improv|better|best|worse|increas|decreas|help|hurt|nothing|lift|rais
""")
WIDTH = Words(r"""
    (?:nombres?|plus|moins|davantage|trop) (?:de|des) (?:neurones|unites)
    largeur|(?:plus|trop) large|elargi
    (?:numbers? of|more|fewer|adding|extra) (?:hidden )?(?:neuron|unit|node)|wid(?:th|e\b|er|en)
    (?:taille|dimension) (?:de la couche|du reseau|des couches)|(?:hidden|layer|network) size
    (?:doubl|agrandi)\w+ la couche|(?:bigger|larger|smaller) (?:net|model|hidden)
""")
DEPTH = Words(r"""
    (?:plusieurs|deux|trois|[2-9]|plus de|nombre de|deuxieme|seconde) couche|profond|deep|depth
    couches? (?:cachees? )?supplementaire
    (?:several|two|three|[2-9]|more|second|extra|another|number of) (?:hidden )?layer
""")
OVERFITTING = Words(r"""
    sur ?appr|sur ?ajust|sur ?entrain|over ?fit|par coeur|by heart|memori[sz](?!ee)
    (?:appren|ajust|epous|coll)\w* (?:le|au) bruit|(?:fit|learn)\w* (?:the )?noise
""")
REGULARISERS = Words(r"""
    l[12]\b|weight decay|drop ?out|early stop|arret (?:precoce|anticipe|premature)|penalt|penalit
    carres des poids
""")
# What the outline does not already say. Real work on this lab cannot do without such words.
SPECIFIC = (
    SIZES
    | MEASURE
    | REGULARISERS
    | Words(r"""
        couche|layer|neuron|poids|weight|biais|bias|gradient|sigmo|tanh|relu|softmax|activation
        cachee?|hidden|lineaire|linear|separa|droite|frontiere|boundar|deriv|delta|chaine?\b|matri
        xavier|initiali|epo(?:que|ch)|taux d'appr|learning rate|mse\b|quadrati|squared|entrop|perte
        loss|accuracy|converg|hyper ?param|generali|bruit|noise|batch|adam\b|momentum|convol|numpy
    """)
)
