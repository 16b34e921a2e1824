"""The words that head each section of the report."""

from grader.documents import Outline, Words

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
            contexte?|presentation(?! des res| de la meth)|setting|scope|cadre|enjeu|le probleme
            problem\b|objectifs?|but\b|preambule|avant propos|motivation|problematique|background
            overview|aims?\b|goals?|purpose|objectives?|point de depart|starting point|du perceptron
            from (?:the |a )?(?:simple|single|perceptron)|pourquoi|why\b|mise en contexte
        """),
        "methods": Words(r"""
            demarche|approche|approach|implement|mise en (?:oeuvre|place)|realisation|conception
            modele|model\b|theor|principe|fonctionnement|design|setup|procedure|protocole?|algorithm
            architecture(?! effect)|retro ?propag|back ?prop|developpement|how (?:it|the|we|i)\b
            what (?:we|i) (?:built|did|made|wrote|coded|implemented)
            ce qu(?:e |')(?:nous avons|j'ai|on a) (?:fait|code|ecrit|impl|constr|realis|progr|devel)
            travail realise|construction|building|techni|reseau$|network$|code$|fonctionne
            comment (?:ca|le|nous)
        """),
        "results": Words(r"""
            experi|evaluation|tests?\b|essais?|observations?|mesures?|measurements?|performances?
            what (?:we|i) (?:found|saw|got|observed)|simulations?|outcomes?|runs\b|what happened
            ce que (?:ca donne|l.on obtient|nous avons (?:obs|obt|mes))|numbers|validation$
        """),
        "discussion": Words(r"""
            analy[sz](?:e|es|is)(?: critique| generale| des resultats| of (?:the )?results)?$
            interpretation|critique|critical|regard critique|commentaires?|comments|reflexions?
            reflections?|limites?\b(?! du perceptron)
            limitations?\b(?! (?:du|of the) (?:simple |single )?perceptron)|avantages|strengths
            pros\b|forces|advantages|remarques|retour critique|lessons|recul|thoughts|assessment
            appraisal|trade ?off|points forts|what (?:it|this) means|debat
            what (?:we|i) (?:make|think)
        """),
        "conclusion": Words(r"""
            bilan|synthese|perspectives?|summary|outlook|future|wrap
            final (?:remarks|words|thoughts)|closing|take ?aways?|mot de la fin|pour finir|en resume
            ouverture|summing|to sum|next steps|ce qu'il faut retenir|a retenir|pour terminer
            looking (?:back|ahead)|in short|en bref|et apres|epilogue|what (?:we|i) learn
            ce que (?:je|nous) ret|last words|verdict|(?:what|where)(?:'s)? next
        """),
    },
    asides=Words(r"""
        references?|bibliograph|sources?$|annexe|appendi|remerciement|acknowledg|sommaire|table des
        (?:table of )?contents|questions?|reponses?|answers?|exercices?|exercises?|installation
        usage|utilisation$|licen[cs]e|auteurs?|authors?|visualisations$|livrables
    """),
)
