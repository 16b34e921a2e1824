"""The topics of each section, and what has to be said of each."""

from grader.documents import Topic, Words

from . import vocabulary as v

UNITS = Words("couche|layer|architecture|reseau|net(?:work)?\\b|mlp|model|neurones? cache|hidden")
LEARNING = Words(r"""
    ^\W*(?:\w+\W+){0,3}(?:retro ?propag|back ?prop|backward)|updat|mi(?:se|s)s? a jour
""") | Words("gradient(?!s? (?:qui|from|expl|vanish))|delta|δ|derivee|derivative")
CURVE = Words(r"""
    courbe|curve
    (?:perte|loss|cout|erreur|error|accuracy|precision) (?:d'|de |en )(?:entrain|train|valid|appr)
    (?:both|two) losses|deux (?:pertes|erreurs|traces)|(?:perte|erreur) de test
    (?:train|training|validation|val) (?:and validation )?(?:loss|cost|error|accuracy)
""")
COMPARED = v.DEPTH | Words(r"""
    architectures|(?:impact|effe[ct]+|influence) (?:de l'|of (?:the )?)archi|taille du reseau
    network size|largeur|width|(?:nombre de|number of) (?:hidden )?(?:neuron|unit)
    (?:unites|neurones) cache\w+$|hidden units$|^(?:neurones|unites|couches|hidden \w+)\b
    \d+ (?:hidden )?(?:neuron|unit).{0,80}\b(?:avec|with|pour|for|a|to|et|and|contre) \d+\b
    +(?![.,]\d| ?%| epo)|(?:de|from) \d+ (?:a|to) \d+ (?:hidden )?(?:neuron|unit)
    \d+, \d+(?:,| et| and| ou| or) \d+ (?:hidden )?(?:neuron|unit)
""")
# "With 4 hidden neurons it reaches 100 %" describes one network, and compares none.
ONE_NETWORK = Words(r"^(?!.*(?:plus|moins|more|fewer|\d.*\d.*\d|er\b)).*(?:suffi|enough)")
REMEDY = (
    v.CHANGE
    | v.MEASURE
    | v.OVERFITTING
    | Words(r"""
        regulari[sz]|poids|weights|neuron|units?\b|valid|test|generali|liss|smooth|soft|ecart|gap\b
        limit|redui|reduc|evit|avoid|prevent|empech|remed|contre\b|against|counter|lutte|lambda|λ
        corrig|fix|cure|ajout|add|utilis|us(?:e|ed|ing)\b|essay|tried|epo|solution|strateg
    """)
)
ROW = Words(r"^[\[(]?\d+(?: ?[,-] ?\d+){2,}")  # a line of results for one architecture
TREND = Words(r"""
    descend|decroi|diminu|baiss|chut|monte|remont|augment|plateau|palier|stabilis|stagn|diverg|ecart
    oscill|se suivent|sui(?:t|vent)\b|proches?\b|coll[ea]|superpos|tombe|aplati|decroch|rejoi
    plate?s?\b|fall|fell|drop(?! ?out)|decreas|declin|ris(?:e|ing)|rose|climb|increas|flat
    level(?:s|led)? off|stabili[sz]|gap|track|follow|close\b|together|go(?:es)? (?:down|up)
    went (?:down|up)|settle|decay|smooth|stay|near\b|cesse|stops?\s|minimum|converg|fond\b|s'effondr
    plunge|lisse|dent|bruitee|jump|saut|separe|apart|shrink|bottom|degringol
    lowest|u shape|en u\b|ne bouge|steep|level\b
    sink|dips?\b|descent\b(?<!gradient descent)|ralenti|slows
    hausse|peak|culmin|slide|improv|amelior
    l'une sur l'autre|on top of
    tend\w* (?:vers|to)|passe\w* de \d|(?:goes|went) from|smaller|lower|higher|grow
    degrad|worse|converge|creuse|widen|↓|↑|↘|↗
""")
ONE_UNIT = (
    v.SIMPLE_PERCEPTRON
    | v.XOR
    | Words(r"""
        (?:non ?)?lineaire|(?:non ?)?linear|separa|droite|lines?\b|limit|hyperplan|rectiligne
        frontiere|boundar|(?:le|du|un|notre|the|a|our) perceptron(?! ?multi)
        (?:un|one) (?:neuron|unit)|demi plan|half (?:plane|space)|tp ?(?:precedent|1)
        (?:previous|last|first) (?:lab|week|time|session|practical)|premier tp|seance|ne suffi
        insuffisan|not enough|incapable|cannot|echou|fail|en deux|in two|regions?\b|tranch|cut
        bloqu|stuck|plan\b|plane\b|straight|ruler|pli(?:e|er)\b|bend|curved|courbe
    """)
)
BUILDING = v.SIZES | Words(r"""
    entree|input|sortie|output|cachee|hidden|poids|weight|biais|bias|matri|activation|sigmo|tanh
    relu|xavier|glorot|list|taille|size|dense|connect|relie|empil|stack|neuron|units?\b|unites
    (?:two|three|deux|trois) (?:layers|couches)|affine|w ?[·*.@]? ?[xa]\b
    couche ?neurones|enchain|chain(?:s|ed)\b|sequence|succession
""")
GOING_BACK = Words(r"""
    chaine\b|chain rule|deriv|delta|δ|gradient|transpos|w\W?t\b|precedente|previous|below|slope
    pente|mi(?:se|s) a jour|met\w* a jour|updat|erreur|error|invers|envers|revers|remont|poids
    weight|f'|∂|hadamard|derniere|last|couche par couche|layer by layer|sortie|output|back\b|renvo
    vers l\w+ couche|d'avant|de la fin|rebours|responsab|blame
""")
GOOD = Words(r"""
    avantage|atout|forces?\b|points? (?:fort|positif)|pour (?:lui|elle|eux)|souple|puissan|interet d
    qualite|advantage|strength|upside|pros?\b|plus side|benefit|flexib|powerful|expressi|appeal
    good (?:thing|at|point)|(?:i|we) like|j'aime|appreci|cote positif|virtue|merit
    in (?:its|their) favou?r|polyvalen|versatil|positi(?:ve|f)|best (?:\w+ ){0,3}(?:feature|thing)
    (?:qui est|c'est) (?:bien|pratique|top)|(?:le|un|gros) plus,|plaide pour|au credit|great|nice
    l'interet|shines?\b|excel(?:s|le|lent a)\b
    ^good ?:|bon cote|attraction|attrait|\(\+\)|✅
""")
BAD = Words(r"""
    inconvenient|desavantage|faiblesse|points? (?:faible|negatif)|defauts?\b(?<!par defaut)
    contre (?:lui|elle|eux)|contrepartie|revers\b|prix|se paie|boite noire|couteu|limites?\b
    disadvantage|drawback|weakness|downside|dislike|agac|genant|cote negatif|cons\b|minus side|price
    black box|limitation|catch\b|shortcoming|trade ?off|opaque|against it
    negati(?:ve|f)|worst (?:feature|thing)|bad (?:thing|at|point|side)|(?:le|un|gros) moins,|helas
    qui (?:l'est moins|est moins bien|coince|gene)|plaide contre|leur debit|fragil|\([-−]\)|❌
    soucis?\b|struggle|le (?:probleme|hic),|the (?:trouble|snag)
    ^bad ?:|mauvais cote|against this|opaci|burden|unfortunately|malheureusement
""")
TRAITS = Words(r"""
    toutes? (?:les )?formes?|non ?lineaire|non ?linear|frontiere|boundar|flexib|souple|expressi
    universel|universal|feature|by hand|a la main|hyper ?param|regl(?:age|er)|de toutes? formes?
    tun(?:e|ing)|interpret|boite noire|black box|opaque|lent|slow|couteu|calcul|comput
    minim(?:um|a|ums) loca|local minim|initiali|sensi[bt]|vanish|dispar|evanesc|convex|garanti
    guarantee|approxim|graine|seed|(?:beaucoup|plus) de donnees|(?:lots? of|more) data|explain
    taux d'appr|learning rate|representation|variables|caracteristiques|expliqu|lisible|formes?\b
    shape|curved|courbes?\b|opaci|lire les poids
    (?:weights|poids) (?:mean|veul|signif)|ages\b|long\b
    tatonn|trial|settings|knobs|parametres|many examples|beaucoup d'exemples|complex|complicated
    difficile? a|(?:hard|difficult) to|s'adapte|adapts
    tout seul|by itself|automati|stuck|bloqu|costly
    any problem|fragil|add cost
    generality|generalite|tres varie|tatons|du temps|fiddly|optimum|many (?:kinds|problems)
""")
OUTLOOK = Words(r"""
    ensuite|suite\b|prochain|futur|a l'avenir
    plus (?:tard|loin|de temps)|perspective|piste|rest\w+ a
    extension|prolongement
    \w+(?:rait|rais|rions)\b|next|further|more time|would|\w+'d\b|could|remains? to|follow up
""")
NEXT_STEP = Words(r"""
    essa[iy]|test|tent|ajout|appliqu|confront|compar|remplac|utilis|etendre|passer a|inertie|etudier
    convol|cnn|adam\b|momentum|softmax|mnist|mini ?(?:batch|lot)|relu\b|adapter|explor
    try|add\b|adding|appl[yi]|replac|us(?:e|ing)\b|extend|switch|check|write the code|repeat|measur
""")
TOPICS = {
    "introduction": {
        "simple-to-multilayer": Topic(
            v.MULTILAYER
            | Words(r"""
                couche|layer|etages|niveaux|stack|enchain\w* (?:des|les) neuron
                plusieurs (?:neurones|perceptrons|unites)|en \w+ plusieurs
                neurones (?:\w+ )?(?:entre|intermediaires|au milieu)|(?:rangee|row) (?:de|of) neuron
                (?:neurons|units) (?:\w+ )?between|(?:middle|intermediate) (?:neuron|unit)
                (?:several|many|more) (?:neurons|units|perceptrons)
            """),
            ONE_UNIT,
            at_least=2,
            reach=3,
        ),
    },
    "methods": {
        "architecture": Topic(UNITS | v.SIZES, BUILDING, at_least=3, unless=LEARNING)
        | Topic(
            UNITS,
            v.SIZES
            | Words(r"""
                list\w* (?:\w+ ){1,4}(?:taille|size|couche|layer|width|largeur|entier|integer)
                w ?[·*.@]? ?[xa] ?\+ ?b
            """),
            reach=0,
        )
        | Topic(Words(r"\d+ (?:entree|input)"), BUILDING, at_least=3, reach=0)
        | Topic(UNITS, Words(r"\w\S* ?= ?\w+\(w.{1,24}\+ ?b"), reach=0),
        "backpropagation": Topic(
            v.BACKPROPAGATION
            | Words(r"""
                (?:regle|derivation) (?:de la |de derivation |des derivees )?(?:en |de )?chaine
                chain rule|delta|δ|(?:erreur|gradient|error)s? (?:\w+ ){0,5}
                +(?:remont|propag|back(?:wards?)?\b|renvoy|redescend|repart|passed|transmis)
                (?:remont|propag)\w* (?:\w+ ){0,2}(?:l'erreur|le gradient|the error|the gradient)
                gradient (?:recu|entrant|qui arrive)|(?:incoming|upstream) gradient
                fonctions composees
                (?:multipli|scal|times|fois).{0,80}(?:derivee|derivative|slope|f'|transpos|pente de)
            """),
            GOING_BACK,
            at_least=2,
            unless=Words(r"""
                (?:for|pour|avant|before) (?:the |la |le )?
                +(?:retro ?propag|back ?prop|backward|passe arr)(?!.*
                +(?:delta|δ|deriv|gradient|erreur|error))
            """),
        )
        | Topic(v.BACKPROPAGATION, Words("chaine\\b|chain rule|δ|∂"), reach=0)
        | Topic(
            Words(r"""
                reverse mode|mode inverse|(?:redescendre|remonter|renvoyer) l'erreur|pass\w* it back
                work\w* back|a rebours|de la sortie (?:et|vers)
                from (?:the )?(?:output|last layer) (?:to|back)
            """),
            Words("erreur|error|gradient|deriv|poids|weight"),
            reach=0,
        ),
        "cost": Topic(
            Words(r"""
                cout|perte|loss|cost|mse\b|erreur quadrati|squared? (?:error|diff)|entrop|optimi
                objective|descente d[eu] gradient|gradient descent|sgd|minimi|critere|criterion
                eqm\b|moindres carres|carres? des? (?:l')?(?:ecart|erreur|diff)
                ecarts? .{0,30}(?:quadrati|au carre)|\(.{1,12}\) ?\^?2|bce\b
            """),
            Words(r"""
                mse\b|eqm\b|quadrati|squared?|carre|entrop|descente|descent|sgd|adam\b|momentum
                batch|lots?\b|taux d'appr|learning rate|pas (?:d'appr|de \d|fixe|constant)|lr\b|η
                step (?:size|of \d)|½|1/2|\w*\) ?\^?\{?2|bce\b|eta\b
                log ?loss|fois (?:son|le|sa) (?:gradient|pente)
                times (?:its|the) gradient
            """),
            listed=True,
        ),
    },
    "results": {
        "xor": Topic(
            v.XOR | Words("table de verite|truth table"),
            v.SUCCESS | v.FAILURE | v.MEASURE,
            unless=Words(r"""
                (?:contrairement|unlike|comme pour|as (?:with|for|on)|plus \w+ que|than|au dela|+
                beyond) ?(?:\w+ ){0,2}xor
            """),
        ),
        "datasets": Topic(
            v.DATA_SETS,
            v.MEASURE
            | v.SUCCESS
            | v.FAILURE
            | Words(
                r"separ|class[ei]|(?:no|few) (?:error|mistake)|\d+ (?:erreur|faute|mistake|error)"
            ),
        )
        | Topic(
            Words(r"""
                (?:donnees|jeux?|data ?sets?|base) (?:\w+ ){0,2}(?:synthet|reel|genere|artificiel)
                (?:synthetic|real|generated|toy) (?:\w+ )?(?:data|set|problem)|scikit|sklearn|uci\b
            """),
            v.MEASURE,
        ),
        "architecture-effect": Topic(v.WIDTH | v.DEPTH, v.CHANGE, reach=0, unless=ONE_NETWORK)
        | Topic(COMPARED, v.MEASURE | v.CHANGE | v.FAILURE, at_least=2, unless=ONE_NETWORK)
        | Topic(v.SIZES, v.SIZES, at_least=2, reach=0)
        | Topic(v.SIZES, v.SIZES, at_least=3, reach=2)
        | Topic(ROW, ROW, at_least=2),
        "curves": Topic(CURVE, TREND)
        | Topic(
            Words(r"""
                (?:perte|loss|cout|cost|erreur|error|mse)\b.{0,120}(?:epo|iterat|valid|entrain|training)
                (?:epo|iterat|valid).{0,120}\b(?:perte|loss|cout)
                (?:la|le|the) (?:perte|loss|cout|cost)
                (?:accuracy|precision|exactitude).{0,60}(?:des|les|the|each|every|over) epo
            """),
            TREND,
            reach=0,
        ),
    },
    "discussion": {
        "strengths-weaknesses": Topic(GOOD | BAD, TRAITS | v.MULTILAYER | GOOD | BAD, at_least=3)
        | Topic(GOOD | BAD, TRAITS, at_least=2, reach=3, listed=True)
        | Topic(
            Words(r"""
                en revanche|par contre|mais\b|cependant|toutefois|but\b|however|other hand|yet\b
            """),
            TRAITS,
            at_least=3,
            unless=v.OVERFITTING | v.REGULARISERS,
        )
        # Under "+" and "−", or with no word at all for the weighing.
        | Topic(TRAITS, TRAITS, at_least=5, unless=v.OVERFITTING | v.REGULARISERS, listed=True),
        "overfitting": Topic(
            v.OVERFITTING,
            v.MEASURE
            | Words(r"""
                valid|test|bruit|nois|generali|ecart|gap|capacit|parametre|parameter|entrain
                training|trop (?:de|grand|gros|large|long|complex)
                too (?:many|large|big|long|much|few)|exemples|peu de|petit jeu
                small (?:data|train|set)|few\s|\d+ (?:neuron|point|sample|hidden|unit)
                (?:gros|grand)s? (?:reseau|modele)|(?:large|big)\w* (?:net|model)|nouve(?:lles|aux)
                unseen|examples|held out|new (?:data|points)|outlier|aberrant
                epo(?:que|ch)|donnees d'appr|courbes|curves
                (?:what|points) it has (?:not )?seen|mislabel|freedom|liberte|jamais vu|deja vu
            """),
            unless=Words(r"""
                (?:to|pour|contre|against|afin de) (?:\w+ )?(?:le |ce |l'|this )?
                +(?:over ?fit|sur ?appr)(?!.*(?:\d|valid|test))
            """),
        )
        | Topic(
            Words(r"""
                (?:entrain|train|exemples|examples).{0,100}
                +(?:valid|test|jamais vu|unseen|nouveaux|new )
                (?:valid|test).{0,100}(?:entrain|train)|(?:every|all) (?:the )?training
            """),
            Words(r"ecart|gap\b|remont|rises?\b|diverg|generalise mal|100 ?%|parfait|perfect")
            | Words(r"only \d|seulement \d"),
            reach=0,
        ),
        "regularisation": Topic(v.REGULARISERS, REMEDY)
        | Topic(
            Words("regulari[sz]"),
            Words(r"""
                lambda|λ|norme?\b|(?:grands|petits) poids|(?:large|small) weights|smaller net
                contrain|constrain|redui\w+ (?:la taille|le nombre)|bruit|noise|liss|smooth|penali
                stop|arret|moins de neuron|fewer (?:neuron|unit|param)
            """),
        ),
    },
    "conclusion": {
        "summary-outlook": Topic(
            Words(r"""
                nous|on\b|j'|je\b|notre|we\b|i\b|our\b|my\b|tp\b|lab\b|travail|work|reseau|network
                model|couche|layer|mlp|multi|perspective|suite|prochain|futur|next|plus loin|pourr
                serai|could|would|retro ?propag|back ?prop|rest(?:e|erait) a|bilan|summary
            """),
            v.SPECIFIC
            | v.BACKPROPAGATION
            | v.OVERFITTING
            | Words(r"""
                regulari[sz]|multi ?(?:class|couche|layer)|mlp|reseau|network|entrain|train
                implement|cod(?:e|er)\b|torch|keras|tensorflow|jeux?\b|data ?set|donnees|perceptron
                classif|images?\b|optimi|width|largeur
            """),
            at_least=2,
            reach=2,
        )
        | Topic(OUTLOOK, NEXT_STEP, reach=0),
    },
}

# No list of details holds every wording. So in a section that is plainly real work, a whole
# sentence on a topic is enough, unless it says only that the topic came up.
ONLY_NAMES = Words(r"""
    ^(?:\S+ ){0,5}\S*$|mention|evoqu|(?:vus?|vues?|seen) (?:en|in) (?:cours|class)|worked on
    (?:avons|ai|on a|we|i|ete|was|were) (?:\w+ )?(?:test|essay|tried|ran\b|run\b|lance|utilis|used|+
    entraine|trained|trace|plotted|implement|code|appliqu|applied|genere|generated|charge|loaded)
    voici|here\b|below|ci (?:dessous|apres)|se trouve|trouver|l'objet|aurait fallu
    ^\w+er (?:l|un|de)
""")
ABOUT_THE_LAB = v.SPECIFIC | v.OVERFITTING | CURVE | Words(r"reseau|network|model|mlp|erreur|error")
SUBJECTS = {
    "architecture": Words(r"architecture|(?:neuron|unit).{0,60}(?:couches|layers)"),
    "backpropagation": v.BACKPROPAGATION,
    "cost": Words("fonctions? de (?:cout|perte)|(?:cost|loss) function"),
    "xor": v.XOR,
    "datasets": v.DATA_SETS,
    "architecture-effect": Words(r"""
        (?:impact|effe[ct]+|influence) (?:de l'|of (?:the )?)archi|(?:reseau|modele) trop
        (?:plus|moins|davantage) de (?:neurones|couches)
        (?:more|fewer) (?:hidden )?(?:neuron|unit|layer)
    """),
    "curves": CURVE | Words(r"^(?:loss|cost)\b"),
    "strengths-weaknesses": Words(r"""
        avantages et inconv|(?:strengths|advantages|pros) and (?:weak|disadv|drawb|cons)
    """),
    "overfitting": v.OVERFITTING,
    "regularisation": v.REGULARISERS | Words("strategies de regul|regulari[sz]ation strateg"),
    "summary-outlook": v.SPECIFIC,
}
IN_OTHER_WORDS = {
    name: Topic(
        SUBJECTS[name], ABOUT_THE_LAB, reach=0, unless=ONLY_NAMES | (topic.unless or Words(""))
    )
    for topics in TOPICS.values()
    for name, topic in topics.items()
    if name in SUBJECTS
}
