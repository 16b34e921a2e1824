"""Words that several rules share. See `grader.documents.Words` for how they are matched."""

from grader.documents import Words

# An architecture as students write it: [2, 4, 1], (2,4,1) or 2-4-1.
SIZES = Words(r"[\[(] ?\d+(?: ?[,;] ?\d+){2,} ?[\])]|(?<![\d-])\d{1,3}(?: ?[-–→] ?\d{1,3}){2,}\b")
MULTILAYER = SIZES | Words(r"""
    multi ?couche|multi ?layer|mlps?\b|pmc\b|couches? (?:\w+ )?(?:cachee|intermediaire)
    (?:neurone|unite)s? cache|hidden (?:layer|neuron|unit|node)|(?:intermediate|middle) layer
    (?:plusieurs|deux|trois|\d) couches|(?:several|multiple|two|three|\d) layers|empil
    stack(?:ing|ed|s)? (?:\w+ ){0,2}(?:layer|neuron|unit)|reseaux? profond|deep(?:er)? net
""")
BACKPROPAGATION = Words(r"""
    retro ?propag|back ?prop|backward|(?:propagation|passe) (?:en )?(?:arriere|inverse|retour)
""")
THIS_LAB = (
    MULTILAYER | BACKPROPAGATION | Words("chaque couche|(?:each|every) layer|couche ?neurones")
)
SIMPLE_PERCEPTRON = Words(r"""
    perceptrons? ?(?:simple|mono ?couche|seul|de rosenblatt|classique|lineaire|du tp)
    (?:simple|single|single layer|plain|lone|basic|one layer|rosenblatt's|linear) ?perceptron
    (?:un )?(?:seul|unique) (?:neurone|perceptron)|neurone (?:seul|unique|isole)
    (?:single|lone) (?:\w+ )?(?:neuron|unit)|(?:modele|classifieur) lineaire
    linear (?:model|classifier)
""")
EARLIER_LAB = SIMPLE_PERCEPTRON | Words(r"""
    regle (?:d'apprentissage )?du perceptron|perceptron(?:'s)? (?:learning |update )?rule|heaviside
    rosenblatt|fonction (?:seuil|echelon)|step function|(?:le|du|the) perceptron(?! ?multi)
    and\W{1,3}(?:et |and )?or\b|(?:portes?|fonctions?) logiques?|logic(?:al)? (?:gate|function)
    hyperplan|droite (?:de )?separat|separating line|(?:tp|lab) ?1\b
""")
# How the earlier lab's report speaks of this one.
LOOKING_AHEAD = Words(r"""
    faudr|il faut|necessi|besoin|prochain|perspective|futur|permettr|pourr|serai?|motiv|d'ou\b|would
    will\b|next|need|requir|could|call(?:s|ing) for|suite\b|justifi
""")

XOR = Words(r"xor|ou exclusif|exclusive or")
MEASURE = Words(r"""
    \d+(?:[.,]\d+)? ?(?:%|pour ?cent|per ?cent)|0[.,]\d+|1[.,]0+\b|\d+ ?(?:/|sur|of|out of) ?\d+
    \de-\d
""")
SUCCESS = Words(r"""
    resolu(?!tion)|resou[td]|resolv|reussi|appris|apprend|converge(?!nce)|parvien|parven|arriv
    attein|solve|succe|learn(?:s|ed|t)\b|reach|achiev|correct|parfait|perfect|suffi|enough
    fonctionne|works?\b|right\b|bien class|bonnes? reponse|table de verite|truth table
    sans (?:faute|erreur)|recogni[sz]|reconnu|marche\b|100 ?%|4 ?(?:/|sur|of|out of) ?4
    reprodui|reproduc|without (?:\w+ )?(?:error|mistake)|ok\b|xor pass|passe le xor|bon cote|master
    maitris|crack|working|no (?:difficulty|trouble|problem|error)|aucune (?:erreur|faute)
    classe\w* bien|match|(?:valeurs|sorties) attendues|expected (?:values|outputs)|✅|✓|✔
    sans (?:difficulte|probleme|peine)|[01], [01], [01],? (?:et |and )?[01]\b
""")
FAILURE = Words(r"""
    echou|echec|bloqu|blocked|coinc|stagn|plafonn|fail|stuck|stall|plateau|minim(?:um|a|ums) loca
    local minim|hasard|chance level|at chance|se trompe|wrong|misclass|mal class|n'abouti|incapable
    rat(?:e|ent) (?:souvent|parfois|une|le\b)|unable|impossible|cannot|can't|never|jamais
""")
SPEED = Words(r"""
    vite\b|rapide|lent(?:e|es|s|ement)?\b|acceler|ralenti|fiab|stab[il]|instab|unstab|robuste?
    traine\b|drag|fast|quick|slow|speed|sooner|reliab|longer|plus (?:long|tot|facile|souvent|sure?)
    easier|more often|(?:moins|plus|davantage) d'(?:epo|iter)|(?:fewer|more) (?:epoch|iteration)
""")
CHANGE = SPEED | Words(r"""
    amelior|degrad|augment|diminu|baiss|gagn|gain|mieux|meilleur|pire|moins bon|apporte|aide|nuit
    improv|better|best|worse|worst|increas|decreas|help|hurt|ris(?:e|ing)|drop(?! ?out)|satur
    plafonn|suffi|divis|halv|twice|deux fois|brought nothing|brings nothing|rien|decisi|sans effet
    no effect|lift|rais|boost|fait (?:monter|passer|chuter)|matters?\b|ne (?:suffi|sert)|passe de
    goes from|ne change|no (?:difference|change|benefit)|trop (?:petit|peu|simple|grand)
    too (?:small|few|large)|enough|outperform|surpass|beat|contre \d|against \d
    n'evolue|no more \w+ than|pas plus \w+ que|battent|bat\b
    higher|lower|plus\b.{3,80}, (?:plus|moins) l|the (?:more|wider|deeper).{0,60}, the
    won\b|wins\b|l'emporte|(?:more|less) accura
    (?:plus|moins) precis|same (?:score|accuracy|result)|meme (?:score|precision|resultat)
""")
WIDTH = Words(r"""
    (?:nombre|plus|moins|davantage|ajout\w*|peu|trop|beaucoup) (?:de|des) (?:neurones|unites)
    (?:plus|moins) (?:il y a|on \w+) de (?:neurones|unites)
    (?:\d+|deux|trois|quatre|huit|seize) (?:neurones|unites)|larg(?:eur|e|es)\b|elargi|etroit
    (?:number of|more|fewer|adding|extra|many|few|additional) (?:hidden )?(?:neuron|unit|node)
    (?:\d+|two|three|four|eight|sixteen) (?:hidden )?(?:neuron|unit|node)|wid(?:th|e\b|er|en)|narrow
    (?:couche cachee|hidden layer) (?:de|of) \d|capacit|size matters
    (?:unites|neurones) (?:cache\w+ )?(?:en plus|de plus|supplementaire)
    taille (?:de la couche|du reseau|des couches)|(?:hidden|layer|network) size
    size of the (?:hidden|net)
    (?:doubl|halv)\w+ (?:la couche|le nombre|la taille|the (?:hidden|layer|number|size))
    agrandi|enlarg
    (?:network|net|layer) (?:bigger|larger|smaller)|(?:reseau|couche) plus (?:gros|grand|petit)
    (?:gros|grand|petit)s? (?:reseau|modele)|(?:bigger|larger|smaller|small) (?:net|model|hidden)
""")
DEPTH = Words(r"""
    (?:plusieurs|deux|trois|quatre|[2-9]|plus de|nombre de|davantage de|trop de) couches
    (?:deuxieme|seconde|troisieme|2e|2eme) couche
    couches? (?:cachees? )?(?:supplementaire|de plus|en plus)
    (?:ajout|empil|rajout)\w* (?:d'une|une|des|de) couche|profond|deep|depth
    (?:several|multiple|two|three|four|[2-9]|more|second|third|extra|additional|another|number of|+
    adding|stacking) (?:hidden )?layer|[\[(] ?\d+(?: ?, ?\d+){3,} ?[\])]|\d+(?:-\d+){3,}
""")
OVERFITTING = Words(r"""
    sur ?appr|sur ?ajust|sur ?entrain|over ?fit|over ?train|par coeur|by heart|memori[sz]
    (?:appren\w+|ajust\w+|epous\w+|coll\w+|suit|suivre) (?:le|au) bruit
    (?:fit|learn|chas)\w* (?:the )?noise|rote\b|colle\w* trop|trop (?:bien )?(?:coll|ajust)
    generalise\w* (?:mal|moins)|generali[sz]es? (?:poorly|badly|worse)|fails? to generali
""")
REGULARISERS = Words(r"""
    l[12]\b|weight decay|drop ?out|early stop|arret (?:precoce|anticipe|premature)|penalt|penalit
    penalisation|penali[sz]\w* (?:\w+ ){1,3}(?:poids|weights|norm)|shrink\w* (?:the )?weights
    decroissance des poids|(?:data|de|des) (?:augmentation|donnees supplementaires)|ridge|lasso
    augmentation (?:de|des) donnees
    (?:arret|stop|halt|coup|interromp)\w* (?:\w+\W){0,4}
    +(?:tot|early|avant|quand|when|once|lorsque|des que)
    (?:carres?|norme) des poids|squared weights|norm of the weights|batch ?norm|plus de donnees
    more (?:training )?data|(?:keep|gard)\w* (?:the |les )?(?:weights small|poids petits)
""")
DATA_SETS = Words(r"""
    (?:half |two )?moons?|lunes?|croissant|cercles?|circles?|spiral|blobs?|anneau|rings?\b
    (?<!initialisation )gaussi(?!an (?:init|weight))
    iris|wine|vins?\b|cancer|wisconsin|digits|chiffres manuscrits|mnist|titanic|diabet|penguin
    manchot|sonar|banknote|ionosph|damier|checkerboard|make classification|tumeur|tumou?r|nuages
    clusters|billets|pima|heart|seeds data|fashion|sinus|sine\b|mushroom|champignon
""")

# What the outline does not already say. Real work on this lab cannot do without such words.
SPECIFIC = (
    SIZES
    | MEASURE
    | DATA_SETS
    | REGULARISERS
    | Words(r"""
        couche|layer|neuron|poids|weight|biais|bias|gradient|sigmo|tanh|relu|softmax|activation
        cachee?|hidden|lineaire|linear|separa|droite|frontiere|boundar|deriv|delta|chaine?\b|matri
        xavier|initiali|epo(?:que|ch)|taux d'appr|learning rate|mse\b|quadrati|squared|entrop|perte
        loss|accuracy|converg|minim(?:um|a) loc|local minim|hyper ?param|generali|bruit|noise|batch
        adam\b|momentum|convol|cnn|numpy|graine|seed|profond|depth|capacit|xor|boite noire|black box
        interpret|memori
    """)
)
