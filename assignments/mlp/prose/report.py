"""The five sections of the report, their topics, and what it claims of XOR."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.documents import Documents, Outline, Passage, Report, Sentence, Topic, Words

from . import vocabulary as v

OUTLINE = Outline(
    sections={
        "introduction": Words("intro"),
        "methods": Words("method"),
        "results": Words("resul|findings"),
        "discussion": Words("discus"),
        "conclusion": Words("conclu|pour conclure|(?:en|in) conclusion"),
    },
    loosely={
        "introduction": Words("""
            contexte?|presentation(?! des res| de la meth)|setting|scope|cadre|enjeu|le probleme|problem\\b|objectifs?|but\\b|preambule|avant propos|motivation|problematique
            background|overview|aims?\\b|goals?|purpose|objectives?|point de depart|starting point
            du perceptron|from (?:the |a )?(?:simple|single|perceptron)|pourquoi|why\\b|mise en contexte
        """),
        "methods": Words("""
            demarche|approche|approach|implement|mise en (?:oeuvre|place)|realisation|conception
            modele|model\\b|theor|principe|fonctionnement|design|setup|procedure|protocole?|algorithm
            architecture(?! effect)|retro ?propag|back ?prop|developpement|how (?:it|the|we|i)\\b
            what (?:we|i) (?:built|did)|ce que (?:nous avons|j'ai|on a) (?:fait|code)|travail realise
            construction|building|techni|reseau$|network$|code$|fonctionne|comment (?:ca|le|nous)
        """),
        "results": Words("""
            experi|evaluation|tests?\\b|essais?|observations?|mesures?|measurements?|performances?
            what (?:we|i) (?:found|saw|got|observed)
            simulations?|outcomes?|runs\\b|what happened|ce que (?:ca donne|l.on obtient|nous avons (?:obs|obt|mes))
            numbers|validation$
        """),
        "discussion": Words("""
            analy[sz](?:e|es|is)(?: critique| generale| des resultats| of (?:the )?results)?$
            interpretation|critique|critical|regard critique|commentaires?|comments|reflexions?
            reflections?|limites?\\b(?! du perceptron)|limitations?\\b(?! (?:du|of the) (?:simple |single )?perceptron)
            avantages|strengths|pros\\b|forces|advantages|remarques|retour critique|lessons
            recul|thoughts|assessment|appraisal|trade ?off|points forts|what (?:it|this) means|debat
        """),
        "conclusion": Words("""
            bilan|synthese|perspectives?|summary|outlook|future|wrap|final (?:remarks|words|thoughts)
            closing|take ?aways?|mot de la fin|pour finir|en resume|ouverture|summing|to sum|next steps
            ce qu'il faut retenir|a retenir|pour terminer|looking (?:back|ahead)|in short|en bref|et apres|epilogue
            what (?:we|i) learn|ce que (?:je|nous) ret|last words|verdict
        """),
    },
    asides=Words("""
        references?|bibliograph|sources?$|annexe|appendi|remerciement|acknowledg|sommaire|table des
        (?:table of )?contents|questions?|reponses?|answers?|exercices?|exercises?|installation|usage
        utilisation$|licen[cs]e|auteurs?|authors?|visualisations$|livrables
    """),
)

UNITS = Words("couche|layer|architecture|reseau|network|mlp")
LEARNING = v.BACKPROPAGATION | Words(
    "gradient(?!s? (?:qui|from|expl|vanish))|delta|δ|derivee|derivative"
)
CURVE = Words("""
    courbe|curve|(?:perte|loss|cout|erreur|error|accuracy|precision) (?:d'|de |en )(?:entrain|valid|appr)
    (?:train|training|validation|val) (?:and validation )?(?:loss|error|accuracy)
""")
COMPARED = v.DEPTH | Words(r"""
    architectures|(?:impact|effe[ct]+|influence) (?:de l'|of (?:the )?)archi|taille du reseau|network size
    largeur|width|(?:nombre de|number of) (?:hidden )?(?:neuron|unit)|(?:unites|neurones) cache\w+$|hidden units$
    \d+ (?:hidden )?(?:neuron|unit).{0,80}\b(?:avec|with|pour|for|a|to|et|and|contre) \d+\b(?![.,]\d| ?%| epo)
    (?:de|from) \d+ (?:a|to) \d+ (?:hidden )?(?:neuron|unit)|\d+, \d+(?:,| et| and| ou| or) \d+ (?:hidden )?(?:neuron|unit)
""")
# "With 4 hidden neurons it reaches 100 %" describes one network, and compares none.
ONE_NETWORK = Words(r"^(?!.*(?:plus|moins|more|fewer|\d.*\d.*\d|er\b)).*(?:suffi|enough)")
TREND = Words(r"""
    descend|decroi|diminu|baiss|chut|monte|remont|augment|plateau|palier|stabilis|stagn|diverg|ecart
    oscill|se suivent|sui(?:t|vent)\b|proches?\b|coll[ea]|superpos|tombe|aplati|decroch|rejoi|plate?s?\b
    fall|fell|drop|decreas|declin|ris(?:e|ing)|rose|climb|increas|flat|level(?:s|led)? off|stabili[sz]
    gap|track|follow|close\b|together|go(?:es)? (?:down|up)|went (?:down|up)|settle|separe|apart
""")
ONE_UNIT = (
    v.SIMPLE_PERCEPTRON
    | v.XOR
    | Words(r"""
    (?:non ?)?lineaire|(?:non ?)?linear|separa|droite|lines?\b|limit|hyperplan|rectiligne|frontiere|boundar
    (?:le|du|un|notre|the|a|our) perceptron(?! ?multi)|(?:un|one) (?:neuron|unit)|demi plan|half (?:plane|space)
    tp ?(?:precedent|1)|(?:previous|last|first) (?:lab|week|time|session|practical)|premier tp|seance
""")
)
BUILDING = v.SIZES | Words(r"""
    entree|input|sortie|output|cachee|hidden|poids|weight|biais|bias|matri|activation|sigmo|tanh|relu
    xavier|glorot|list|taille|size|dense|connect|relie|empil|stack|neuron|units?\b|unites|affine
    w ?[·*.@]? ?[xa]\b|couche ?neurones|enchain|chain(?:s|ed)\b|sequence|succession
""")
GOING_BACK = Words(r"""
    chaine\b|chain rule|deriv|delta|δ|gradient|transpos|w\W?t\b|precedente|previous|below|slope|pente
    mi(?:se|s) a jour|met\w* a jour|updat|erreur|error|invers|envers|revers|remont|poids|weight|f'|∂
    hadamard|derniere|last|couche par couche|layer by layer|sortie|output|back\b|renvo|d'avant
""")
GOOD = Words(r"""
    avantage|atout|forces?\b|points? (?:fort|positif)|pour (?:lui|elle|eux)|souple|puissan|interet d|qualite
    advantage|strength|upside|pros?\b|plus side|benefit|flexib|powerful|expressi|appeal|good (?:thing|at|point)
    virtue|merit|in (?:its|their) favou?r|polyvalen|versatil
""")
BAD = Words(r"""
    inconvenient|desavantage|faiblesse|points? (?:faible|negatif)|defauts?\b(?<!par defaut)|contre (?:lui|elle|eux)
    contrepartie|revers\b|prix|se paie|boite noire|couteu|limites?\b|disadvantage|drawback|weakness|downside
    cons\b|minus side|price|black box|limitation|catch\b|shortcoming|trade ?off|opaque|against it
""")
TRAITS = Words(r"""
    non ?lineaire|non ?linear|frontiere|boundar|flexib|souple|expressi|universel|universal|features
    hyper ?param|regl(?:age|er)|tun(?:e|ing)|interpret|boite noire|black box|opaque|lent|slow|couteu
    calcul|comput|minim(?:um|a|ums) loca|local minim|initiali|sensi[bt]|vanish|dispar|evanesc|convex
    garanti|guarantee|approxim|graine|seed|(?:beaucoup|plus) de donnees|(?:lots? of|more) data|explain
    taux d'appr|learning rate|representation|variables|caracteristiques|expliqu|lisible|formes?\b|shape
""")
TOPICS = {
    "introduction": {
        "simple-to-multilayer": Topic(
            v.MULTILAYER | Words("couche|layer|plusieurs neurones|several (?:neurons|units)"),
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
            | Words(r"list\w* (?:\w+ ){1,2}(?:taille|size|couche|layer)|w ?[·*.@]? ?[xa] ?\+ ?b"),
            reach=0,
        ),
        "backpropagation": Topic(
            v.BACKPROPAGATION
            | Words(r"""
                (?:regle|derivation) (?:de la |de derivation |des derivees )?(?:en |de )?chaine|chain rule
                delta|δ|(?:erreur|gradient|error)s? (?:\w+ ){0,5}(?:remont|propag|back\b|renvoy|redescend)
                (?:remont|propag)\w* (?:\w+ ){0,2}(?:l'erreur|le gradient|the error|the gradient)
                gradient (?:recu|entrant|qui arrive)|(?:incoming|upstream) gradient|fonctions composees
                (?:multipli|scal|times|fois).{0,80}(?:derivee|derivative|slope|pente|f'|transpos)
            """),
            GOING_BACK,
            at_least=2,
        ),
        "cost": Topic(
            Words(r"""
                cout|perte|loss|cost|mse\b|erreur quadrati|squared? (?:error|diff)|entrop|optimi|objective
                descente d[eu] gradient|gradient descent|sgd|minimi|critere|criterion|eqm\b|moindres carres
                carres? des? (?:l')?(?:ecart|erreur|diff)|ecarts? (?:quadrati|au carre)
            """),
            Words(r"""
                mse\b|eqm\b|quadrati|squared?|carre|entrop|descente|descent|sgd|adam\b|momentum|batch|lots?\b
                taux d'appr|learning rate|pas (?:d'appr|de \d|fixe|constant)|lr\b|η|step size|½|1/2|\) ?\^?2
            """),
        ),
    },
    "results": {
        "xor": Topic(
            v.XOR | Words("table de verite|truth table"), v.SUCCESS | v.FAILURE | v.MEASURE
        ),
        "datasets": Topic(
            v.DATA_SETS,
            v.MEASURE
            | v.SUCCESS
            | v.FAILURE
            | Words(r"separ|class[ei]|\d+ (?:erreur|mistake|error)"),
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
        | Topic(v.SIZES, v.SIZES, at_least=3, reach=2),
        "curves": Topic(CURVE, TREND)
        | Topic(
            Words(r"""
                (?:perte|loss|cout|erreur|error|mse)\b.{0,120}(?:epo|iterat|valid|entrain|training)
                (?:epo|iterat|valid).{0,120}\b(?:perte|loss|cout)|(?:la|the) (?:perte|loss)
            """),
            TREND,
            reach=0,
        ),
    },
    "discussion": {
        "strengths-weaknesses": Topic(GOOD | BAD, TRAITS | v.MULTILAYER | GOOD | BAD, at_least=3)
        | Topic(GOOD | BAD, TRAITS, at_least=2)
        | Topic(
            Words(
                r"en revanche|par contre|mais\b|cependant|toutefois|but\b|however|other hand|yet\b"
            ),
            TRAITS,
            at_least=3,
            unless=v.OVERFITTING | v.REGULARISERS,
        ),
        "overfitting": Topic(
            v.OVERFITTING,
            v.MEASURE
            | Words(r"""
                valid|test|bruit|nois|generali|ecart|gap|capacit|parametre|parameter|entrain|training
                trop (?:de|grand|gros|large|long|complex)|too (?:many|large|big|long|much|few)|exemples
                peu de|petit jeu|small (?:data|train|set)|few |\d+ (?:neuron|point|sample|hidden|unit)
                (?:gros|grand)s? (?:reseau|modele)|(?:large|big)\w* (?:net|model)|nouve(?:lles|aux)|unseen
                examples|held out|new (?:data|points)|outlier|aberrant
            """),
        )
        | Topic(
            Words(
                r"(?:entrain|train).{0,100}(?:valid|test)|(?:valid|test).{0,100}(?:entrain|train)"
            ),
            Words(r"ecart|gap\b|remont|rises?\b|diverg|generalise mal|100 ?%"),
            reach=0,
        ),
        "regularisation": Topic(v.REGULARISERS, v.REGULARISERS, reach=0)
        | Topic(
            Words("regulari[sz]"),
            Words(r"""
                lambda|λ|norme?\b|(?:grands|petits) poids|(?:large|small) weights|smaller net|contrain|constrain
                redui\w+ (?:la taille|le nombre)|bruit|noise|liss|smooth|penali
            """),
        ),
    },
    "conclusion": {
        "summary-outlook": Topic(
            Words(r"""
                nous|on\b|j'|je\b|notre|we\b|i\b|our\b|my\b|tp\b|lab\b|travail|work|reseau|network|model
                couche|layer|mlp|multi|perspective|suite|prochain|futur|next|plus loin|pourr|serai|could|would
                retro ?propag|back ?prop|rest(?:e|erait) a|bilan|summary
            """),
            v.SPECIFIC
            | v.BACKPROPAGATION
            | v.OVERFITTING
            | Words(r"""
                regulari[sz]|multi ?(?:class|couche|layer)|mlp|reseau|network|entrain|train|implement|cod(?:e|er)\b
                torch|keras|tensorflow|jeux?\b|data ?set|donnees|perceptron|classif|images?\b|optimi
            """),
            at_least=2,
            reach=2,
        ),
    },
}
# The introduction only announces a topic, and the conclusion only recalls it.
BODY = ("methods", "results", "discussion")

NO_CLAIM = v.FAILURE | Words(r"""
    ne\b|n'|pas\b|not\b|\w+n't|no\b|aucun|sans succes|devrai|should|peu(?:t|vent)\b|can\b|could|pourr
    permet|allow|theori|theory|objectif|but (?:est|de)|goal|aim|afin|pour (?:resoudre|apprendre)|si\b|if\b
    (?:order|try|tried|trying|how|is|was) to (?:solve|learn)|essa[iy]|tent[eo]|faut|need|attendu|expected
    (?:50|75|25) ?%
""")
SOLVED = Words(r"""
    resolu(?!tion)|resou[td]|resolv|reussi|appris|apprend|solve|succe|learn(?:s|ed|t)\b|100 ?%
    parfait|perfect|4 ?(?:/|sur|of|out of) ?4|(?:quatre|four|4) (?:\w+ ){1,4}correct|converge(?!nce)
    correctement|correctly|(?:accuracy|precision|exactitude) (?:\w+ ){0,2}\W{0,3}1(?:[.,]0+)?\b(?![.,]\d)
""")
CLAUSE_BREAKS = (" mais ", " but ", " alors que ", " tandis que ", " whereas ", " while ", ";")


class Work(NamedTuple):
    """What a hand-in says about this lab."""

    reports: list[Report]
    comments: list[Report]
    """Comments in code that are not laid out as a report."""
    earlier: set[str]
    """Files that are only about the earlier lab."""

    def section(self, name: str) -> list[Sentence]:
        return [s for report in self.reports for s in report.sections.get(name, ())]

    def outside(self, *names: str) -> list[Sentence]:
        left_out = {id(sentence) for name in names for sentence in self.section(name)}
        return [s for report in self.reports for s in report.sentences if id(s) not in left_out]


def work_of(documents: Documents) -> Work:
    work = Work([], [], set())
    for document in documents.documents:
        for report in OUTLINE.reports_in(document):
            if _is_earlier_lab(report):
                work.earlier.add(report.file)
            elif (
                document.comments
                and len(report.sections.keys() & {"introduction", "conclusion", "discussion"}) < 2
            ):
                work.comments.append(report)
            else:
                work.reports.append(_without_padding(report))
    work.earlier.difference_update(report.file for report in (*work.reports, *work.comments))
    if not any(_is_this_lab(s) for report in work.reports for s in report.sentences):
        # Prose on another subject. Answers under their questions may still be among it.
        return Work([], [*work.comments, *work.reports], work.earlier)
    return work


def _is_this_lab(sentence: Sentence) -> bool:
    return sentence.prose and THIS_LAB.occur_in(sentence.plain)


THIS_LAB = (
    v.MULTILAYER | v.BACKPROPAGATION | Words("chaque couche|(?:each|every) layer|couche ?neurones")
)


def _is_earlier_lab(report: Report) -> bool:
    """That report names the multilayer perceptron too, but only as what should come next."""
    prose = [sentence for sentence in report.sentences if sentence.prose]
    theirs = [s for s in prose if v.EARLIER_LAB.occur_in(s.plain) and not _is_this_lab(s)]
    if len(theirs) < 2:
        return False
    ending = set(map(id, report.sections.get("conclusion", ())))
    ours = sum(
        id(s) not in ending and _is_this_lab(s) and not v.LOOKING_AHEAD.occur_in(s.plain)
        for s in prose
    )
    return ours < min(4, len(theirs) / 2)


def _without_padding(report: Report) -> Report:
    """Sentences of praise, with hardly a word of the trade, are not counted as prose."""
    demoted = {
        id(s): replace(s, prose=False)
        for s in report.sentences
        if s.prose and v.VAGUE.occur_in(s.plain) and len(v.SPECIFIC.found_in(s.plain)) < 2
    }

    def cleaned(sentences: Iterable[Sentence]) -> list[Sentence]:
        return [demoted.get(id(sentence), sentence) for sentence in sentences]

    sections = {name: cleaned(sentences) for name, sentences in report.sections.items()}
    return Report(report.file, cleaned(report.sentences), sections)


class Verdicts(NamedTuple):
    sections: dict[str, Passage]
    topics: dict[str, Passage]
    misplaced: dict[str, Passage]
    """Topics that are treated, in a report that lacks their section."""


def judge_report(work: Work) -> Verdicts:
    verdicts = Verdicts({}, {}, {})
    for name, topics in TOPICS.items():
        sentences = work.section(name)
        found = _covered(topics, sentences)
        verdicts.topics.update(found)
        if passage := _substance(sentences) or next(iter(found.values()), None):
            verdicts.sections[name] = passage
        elif name in BODY:
            verdicts.misplaced.update(_covered(topics, work.outside("introduction", "conclusion")))
    return verdicts


def _covered(topics: dict[str, Topic], sentences: Sequence[Sentence]) -> dict[str, Passage]:
    passages = {name: topic.passage_in(sentences) for name, topic in topics.items()}
    return {name: passage for name, passage in passages.items() if passage}


def _substance(sentences: Sequence[Sentence]) -> Passage | None:
    """The first sentences of a section that, together, are clearly about this lab."""
    terms: set[str] = set()
    telling = []
    for sentence in sentences:
        if sentence.prose and (found := v.SPECIFIC.found_in(sentence.plain)):
            terms |= found
            telling.append(sentence)
            if len(terms) >= 3:
                return Passage.of(telling[-1:])
    return None


def xor_claim(work: Work) -> Passage | None:
    """Where the student says that their own network solved XOR."""
    for sentence in work.outside("introduction") + [
        s for c in work.comments for s in c.sentences if "?" in s.heading
    ]:
        if sentence.prose and v.XOR.occur_in(f"{sentence.heading} {sentence.plain}"):
            clauses = [sentence.plain]
            for word in CLAUSE_BREAKS:
                clauses = [piece for clause in clauses for piece in clause.split(word)]
            for clause in clauses:
                elsewhere = v.DATA_SETS.occur_in(clause) and not v.XOR.occur_in(clause)
                if SOLVED.occur_in(clause) and not (elsewhere or NO_CLAIM.occur_in(clause)):
                    return Passage.of([sentence])
    return None
