"""How each section of the report is known: by its heading, or by what it treats."""

from grader.documents import Outline, Topic, Words

from .topics import OUTLOOK, TOPICS, WORK_DONE

AIM = Words(r"(?:ce|this) (?:tp|projet|rapport|lab|project|report|assignment)|objectif|goal|aim")

OUTLINE = Outline(
    sections={
        "introduction": Words("intro"),
        "methods": Words("method"),
        "results": Words("resul|findings"),
        "discussion": Words("discus"),
        "conclusion": Words("conclu|pour conclure|(?:en|in) conclusion"),
    },
    loosely={
        "introduction": Words(r"""
            context|(?:main )?objecti|but\b|motivation|background|overview|aims?\b|goals?|abstract
        """),
        "methods": Words("demarche|approche|approach|implement|mise en oeuvre|design|theor"),
        "results": Words(r"experi|evaluation|tests?\b|observations?"),
        "discussion": Words(r"""
            analy[sz](?:e|es|is)(?: critique)?$|reflexion|reflection|limit(?:e|ation)s?$|thoughts
        """),
        "conclusion": Words(r"""
            bilan|synthese|perspectives?|summary|outlook|future|final (?:remarks|words|thoughts)
            take ?aways?|pour finir
        """),
    },
    asides=Words(r"""
        references?|bibliograph|annexe|appendi|sommaire|table des|(?:table of )?contents
        questions?|reponses?|answers?|exercices?|exercises?|installation|usage
    """),
    contents={name: [*topics.values()] for name, topics in TOPICS.items()}
    | {
        "introduction": [*TOPICS["introduction"].values(), Topic(AIM, WORK_DONE)],
        "conclusion": [Topic(OUTLOOK, WORK_DONE)],
    },
)
