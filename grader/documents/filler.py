"""Sentences that stand in for content, on any subject: blanks, chores, promises and excuses.

Patterns see text in plain form, except BLANK, which needs its capitals and underscores. Each runs
on every sentence, so a pattern's branches share one test of where they may start.
"""

import re
from itertools import filterfalse, islice

NUMBER = re.compile(r"\d(?<![a-z\d.]\d)\d*(?:[.,]\d+)?(?![a-z]{2}|d\b)")
MEASUREMENT = re.compile(r"\d(?: ?%|(?<=\b[01])[.,]\d\d|/\d)")
LEADING_NUMBER = re.compile(r"^[(*]{0,2}(?:q ?)?\d{1,2}(?:\.\d){0,2}[).:/]? [-–—: ]*")
CODE = re.compile(
    r"^(?:(?:def|class|import|return)\b|from \S+ import|print ?\(|self\.|plt\.|pip |\$ |traceback)"
    r'|file "[^"]+", line \d'
)
BLANK = re.compile(
    r"""(?=[\[{<_\#?(.…:=XYNxIV]|\ [?.…])(?:
    (?<![\w\])\\])\[(?!(?i:voir|see|cf|fig|ref|sic)|[A-Z]\w+\ et\ al)
      (?:[^\W\d_]|[ '’/.…?:-]){2,80}\](?![(\[])
    |(?<!\S)\[[ XN?…]\]|\{\{[\w ]{1,40}\}\}|(?<!\S)<(?!ref>)[^\W\d][\w '’]{2,40}(?<!\ )>
    |(?<!\w)__+(?!\w)|[#]{3,}(?=\ [a-z%])|\?\?|\ \?[.,]
    |\b(?:XX+|NN(?=\ ?%)|[xX]+[.,][xX]{2,})\b|(?<!\w)[XYxN?]\ ?%
    |(?:(?<=\bà)|(?<=\b(?:de|is|of|by|to|at))|(?<=\b(?:est|par|que|are))
      |(?<=\b(?:sont|avec|vaut|with|that)))\ (?:\.{3}|…)
    |(?:\.{3}|…)\ ?%|[:=]\ ?(?:\.{3}|…)\W*$|\b(?:INSERT|YOUR|VOTRE)[_ ][A-Z]
    |\((?:\?|number|value|nombre|valeur|describe|explain
      |(?:name\ of|nom\ d|insert|ins[eé]rer)[^)]{1,30})\))""",
    re.VERBOSE,
)
PLACEHOLDER = re.compile(
    r"""(?<!\w)(?:todo|to\ do\ ?:|tbd|tbc|fixme|bla\ ?bla|xxx+|placeholder|fill\ (?:in|me|this)
    |a\ (?:completer|rediger|remplir|preciser\W*$)|a\ (?:faire|venir|ecrire|voir|revoir)(?:\W*$|\ :)
    |coming\ soon|go(?:es)?\ here|supposed\ to\ go|(?:votre|ma)\ reponse\ ici|your\ answer
    |^(?:consignes?|attendus?|bareme|instructions?|hint|prompt|exemple\ de\ phrase)\ ?:
    |doi\w+\ figurer|ici\ v(?:a|ont|iendr)|(?:emplacement|espace)\ reserve|left\ blank
    |^(?:mots\ cles?|key\ ?words?)\b|(?:faudra|reste\ a)\ (?:parler|rediger|decrire)
    |write\ (?:about|this|here)|n/a\b|not\ applicable|sans\ objet
    |yes\ ?/\ ?no\b|oui\ ?/\ ?non\b|(?:circle|choose|pick)\ one\)|delete\ as|rayer\ la
    |(?:to|will)\ be\ (?:written|completed|added|filled|done))""",
    re.VERBOSE,
)
LATIN = re.compile(
    r"""(?<!\w)(?:lorem|ipsum|amet|consectetur|adipiscing|elit|eiusmod|tempor|aliquam?|aliquip|enim
    |veniam|nostrud|ullamco\w*|duis|aute|vivamus|curabitur|nullam?|mauris|euismod|donec|etiam|risus
    |praesent|pellentesque|vestibulum|tincidunt|neque|nunc|fusce|morbi|phasellus|suspendisse
    |maecenas|aenean|quisque|proin|cras|tellus|vitae|eget|nibh|felis|ligula|sapien)\b""",
    re.VERBOSE,
)
# Told to the writer. The steps of an algorithm are imperatives too, but with other verbs.
CHORE = re.compile(
    r"""\W*(?:(?:then|also|maybe|just|please|puis|ensuite|peut\ etre),?\ )?
    (?:(?!assez|chez|(?:remarqu|not|imagin)ez)[a-z]{3,}ez|faites|dites|expliquer|decrire|presenter
      |discuter|parler|inserer|rediger|ecrire|recopier|refaire|relancer|relire|demander|citer
      |mentionner|coller|penser\ a|ne\ pas\ oublier|verifier\ (?:si|avec)
      |faut\ que|il\ manque\ (?:les?|la|encore)
      |a\ (?:ecrire|voir|faire|verifier)|tester\ d'autres|voir|cf
      |see|explain|describe|discuss|insert|write|summari[sz]e|talk|say|tell|ask|paste|type\ up|cite
      |re\ ?(?:run|do|read|write)|look\ up|find\ out|check\ (?:whether|if|with)|remember\ to|refer
      |do(?:n't|\ not)\ forget|(?:be|make)\ sure|note\ to\ self|reminder|still\ (?:need|to)|need\ to
      |add\ (?:something|a\ (?:sentence|paragraph|word))|replace\ this|(?:try|test)\ other
      |let\ me\ know|feel\ free|consider\ \w+ing)\b
    """,
    re.VERBOSE,
)
DEMAND = re.compile(
    r"""(?<!\w)(?:
    (?:l'etudiante?|les\ etudiants|students?|vous)\ (?:doi\w+|devez|should|must|are\ asked)\b
    |il\ est\ demande|on\ attend\ (?:l|un|de)|(?:bon|good)\ (?:rapport|report)|as\ an\ ai\b
    |(?:doi\w+\ etre|(?:must|should)\ be)\ (?:precise|decrit|explique|stated|described|explained)
    )""",
    re.VERBOSE,
)
# "Relancer l'entraînement suffit" states something.
STATES = re.compile(
    r"^\W*\w+[ei]re?\ (?:(?!\b(?:qu[ei']|si|pourquoi|comment|quand|ou)\b).)*"
    r"\b(?:est|suffit|permet|donne|change|aide|reste|a\ (?:ete|fait|permis))\b"
)
# The content is said to be somewhere else.
POINTER = re.compile(
    r""",\ (?:see|voir)\ (?:the|le|la|les)\ (?:code|notebook|fi)
    |(?<!\w)(?:(?:is|are|found|est|sont|trouve(?:nt)?)\ (?:in|on|dans|sur)\ (?:\w+\ ){1,2}
      (?:notebook|repo(?:sitory)?|depot|slides|dossier|folder|appendix|annexe|drive|cle\ usb)\b
    |(?:(?:is|are)\ in|(?:est|sont|trouve)\ dans)\ \w+\.(?:csv|py|txt|ipynb|png)\b
    |dealt\ with\ in\b
    |^\W*(?:(?:la|le|the)\ )?(?:section|paragraphe?|chapter|chapitre)\ \d
    |(?:i|we)\ (?:\w+\ )?(?:explained|described|discussed|wrote\ (?:up|about))\b
    |(?:j'ai|avons|on\ a)\ (?:\w+\ )?(?:explique|decrit|parle|discute)\b)""",
    re.VERBOSE,
)
PROMISE = re.compile(
    r"""(?<!\w)(?:(?:(?:cette|la\ presente)\ (?:section|partie)|this\ (?:section|part|chapter))
      \ (?:va|vise|presente|decrit|traite|parle|aborde|porte|contient|est\ consacree|explique|expose
      |will|presents|describes|covers|discusses|deals|is\ about|contains|explains|talks)
    |(?:allons|vais|va)\ (?:\w+\ )?(?:presenter|parler|decrire|voir|aborder|discuter|expliquer
      |etudier|traiter|examiner|analyser|detailler)
    |(?:nous|on|je)\ (?:y\ )?(?:parl|abord|presenter|decrir|discut|evoqu|verr)\w+
    |(?:we|i)\ (?:will|shall|are\ going\ to|am\ going\ to)\ (?:\w+\ )?
      (?:present|describe|discuss|talk|see|cover|explain|look|study|examine|analy[sz]e)
    |(?:we|i)\ (?:\w+\ )?(?:discuss|talk\ about)\b
    |(?:nous\ presentons|we\ present|here\ we\ (?:describe|report)|sera\ (?:\w+\ )?question)\b
    |(?:cette|la\ presente)\ (?:section|partie|introduction|conclusion)\ \w+ra\b
    |(?:de\ cette|of\ this)\ (?:section|partie|part)\ (?:est|is)\b
    |(?:sera|seront)\ (?:\w+\ )?(?:analyse|commente|explique|ajoute|traite)e?s?\b
    |will\ be\ (?:\w+\ )?(?:analy[sz]ed|explained|shown|given|reported)\b
    |(?:sera|seront|est|sont)\ (?:\w+\ )?(?:presente|decrit|aborde|discute|detaille|evoque)e?s?\b
      (?!\ (?:par|comme)\b)
    |(?:will\ be|is|are)\ (?:\w+\ )?(?:presented|described|discussed|covered|detailed)\b
      (?!\ (?:by|as)\b))""",
    re.VERBOSE,
)
REASON = re.compile(
    r"%|\b(?:car|parce|puisqu\w*|because|since|qui permet|capable|which (?:can|lets))\b"
    r"|, (?:qui|which) "
)
EXCUSE = re.compile(
    r"""(?<!\w)(?:sorry|apolog|desole|excuse[rz]|pas\ eu\ le\ temps|(?:no|not\ have)\ time
    |(?:ran|run)\ out\ of\ time|sais\ pas|aucune\ idee|no\ idea|do(?:n't|\ not)\ know
    |nothing\ to\ (?:say|show|report)|rien\ (?:a\ (?:dire|montrer)|ecrit)|got\ a?round\ to
    |would\ have\ liked|aur(?:ais|ions|ait)\ (?:bien\ )?(?:aime|voulu)|no\ results
    |(?:aucun|pas\ de)\ resultat|(?:is|are|was|were)\ (?:missing|skipped)\W*$)""",
    re.VERBOSE,
)
# Work that was not done. "It cannot draw a curve" and "it does not cover that" are statements.
NOT_DONE = re.compile(
    r"""(?=[pnudhiw])(?:(?<!peut\ )(?<!peuvent\ )(?<!sait\ )(?<!does\ )(?<!does)
    (?:\b(?:pas|not|never|unable\ to)|n't|\b(?:did|have)nt)
    \ (?:encore\ |yet\ |pu\ |ete\ |been\ |get\ to\ )*
    (?:test|etudi|stud|trait|essay|tried|try|abord|cover|explor|fait|faite|done|look|regard|trac
    |plot|implement|investigat|examin|mesur|measur|writ|ecri|redig|run\b|lance|compris|understood)
    (?!\ (?:mieux|pour)\b|.*(?:[;:]|\b(?:mais|but|qui|which|though|would|\w+rai(?:en)?t)\b))
    |\b(?:i|we)\ did(?:\ not|n't)\ understand
    |(?:pas\ (?:pu|reussi\ a|arrive\ a)|n[o']t(?:\ (?:able|manage)\ to)?|unable\ to)
      \ (?:install|(?:tele)?charger|(?:down)?load\b|affich)
      (?!.*(?:\d|\b(?:i|we|j'ai|on\ a|avons)\b)))""",
    re.VERBOSE,
)
PENDING = re.compile(
    r"""(?<!\w)(?:in\ progress|under\ way|pending|postponed|not\ (?:yet\ )?available|too\ early\ to
    |not\ (?:\w+\ ){1,2}yet|still\ (?:being|running)|remains?\ to\ be\ (?!seen)|on\ (?:our|my)\ list
    |en\ cours\ de\ (?:redaction|calcul)|en\ attente|pas\ (?:encore\ )?disponible|trop\ tot\ pour
    |pas\ encore\ \w+e\W*$|tourne\ encore|(?:est|sont)\ (?:reporte|prevu)e?s?\b(?!\ dans)
    |restent?\ a\ (?:decrire|verifier|ecrire|faire)\W*$)""",
    re.VERBOSE,
)
# A real report has a few such sentences. One that has little else is a plan of a report.
INTENTION = re.compile(
    r"""'ll\b|(?<!\w)(?:
    ^\W*[a-z]{3,}(?:er|ir|re)\ (?:les?|la|l'|une?|des?|du|deux|que|pourquoi|comment|sur|ici)\b
    |^\W*(?:mention|show|state|report|give|add|include|list|compare|plot|recall|present|introduce
      |draw|find|run|try|check|put|get|need|make|finish|fix|pick|choose)\b
    |(?:ce|cet?te|this|the\ present)\ (?:rapport|document|compte\ rendu|report|partie|section)\b
    |(?:lecteur|reader|ci\ apres|plus\ (?:bas|loin)|convient)\b
    |(?:your|votre|vos|vous|you\ (?:could|might|may))\b
    |(?:i|we)\ (?:still\ )?(?:plan|intend|hope|expect|want|must|have\ to|need\ to)\b
    |(?:(?:would|could|might)\ have|aur(?:ais|ait|ions|aient)|j'imagine|i\ (?:guess|suppose))\b
    |(?:week|semaine|jour|day)\ \d|next\ week|semaine\ prochaine|if\ time|in\ charge|se\ charge
    |(?<!you\ )(?<!it\ )(?:will|should)\b
    |(?:shall|going\ to|ought|plan\ is|(?:goal|aim|purpose)\ (?:is|of))\b
    |(?:allons|vais|on\ va|comptons|compte\ \w+er|prevoyons|espere|esperons|devrai(?:en)?t
      |objectif|but\ est)\b
    |(?!vrai|envi|came|neur)[a-z]*[eiudrv]r(?:a|ai|ons|ont)\b  # the French future
    )""",
    re.VERBOSE,
)
# A longer sentence that has such words says something else too.
LONGEST_ASIDE, LONGEST_ADMISSION = 280, 140
LATER_CLAUSE, SHORTEST_CLAUSE = re.compile(r";|, (?:et|and|comme|as) | \("), 50


def is_question(text: str) -> bool:
    return text.rstrip('"”»)* ').endswith("?")


def is_filler(text: str) -> bool:
    """Whether a sentence in plain form is a question, code, or one of the kinds above."""
    text = LEADING_NUMBER.sub("", text)
    return bool(
        is_question(text)
        or CODE.match(text)
        or ((CHORE.match(text) or DEMAND.search(text)) and not STATES.match(text))
        or LATIN.search(text)
        or (len(text) < LONGEST_ASIDE and PLACEHOLDER.search(text))
        or (len(text) < LONGEST_ADMISSION and (NOT_DONE.search(text) or PENDING.search(text)))
        or (_puts_off(text) and len(NUMBER.findall(text)) < 2 and not REASON.search(text))
    )


def _puts_off(text: str) -> bool:
    """A promise or a pointer that only ends a sentence leaves the rest of it standing."""
    if clause := LATER_CLAUSE.search(text, SHORTEST_CLAUSE):
        text = text[: clause.start()]
    brief = len(text) < LONGEST_ASIDE
    return bool(PROMISE.search(text) or (brief and (POINTER.search(text) or EXCUSE.search(text))))


def plans_among(statements: set[str], fillers: int) -> set[str]:
    """The statements of intent, if they and the filler make up half of a file without results."""
    measured = {text for text in statements if MEASUREMENT.search(text)}
    if len(list(islice(filterfalse(INTENTION.search, measured), 2))) == 2:
        return set()
    planned = set(filter(INTENTION.search, statements))
    unmeasured = planned - measured
    if len(unmeasured) >= max(2, len(statements) / 2):
        return planned
    return unmeasured if len(unmeasured) + fillers >= max(4, len(statements)) else set()
