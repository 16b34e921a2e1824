"""Ways to treat a topic without its usual words, and ways to name one without treating it."""
# ruff: noqa: E501

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.reports import FRENCH, judged, report

TOPICS = {
    "Introduction": ["simple_to_multilayer"],
    "Méthodes": ["architecture", "backpropagation", "cost"],
    "Résultats": ["xor", "datasets", "architecture_effect", "curves"],
    "Discussion": ["strengths_weaknesses", "overfitting", "regularisation"],
    "Conclusion": ["summary_outlook"],
}
# Section | the topics that are treated | the section's whole text
CASES = """\
Introduction | simple_to_multilayer | The perceptron cannot do XOR, which is why we move on to an MLP.
Introduction | simple_to_multilayer | Le perceptron simple ne suffit pas dès que le problème se complique, on passe donc au multicouche.
Introduction |  | Nous programmons ici un réseau multicouche avec numpy, et nous l’entraînons par descente de gradient sur Iris.
Introduction | simple_to_multilayer | Le perceptron simple ne sépare que des classes linéairement séparables [1], et nous verrons qu’une couche cachée lève cette limite.
Introduction | simple_to_multilayer | Le perceptron simple ne peut pas traiter les problèmes non linéaires. Nous lui ajoutons donc des couches cachées.
Introduction | simple_to_multilayer | A single perceptron does not cover non-linear problems such as XOR, so we add a hidden layer.
Introduction | simple_to_multilayer | In this report we will look at how hidden layers overcome the linear limits of the simple perceptron.
Introduction |  | Dans ce rapport nous allons présenter le passage du perceptron simple au réseau multicouche.
Méthodes | cost | Le coût est $L = \\frac{1}{2}(y-t)^{2}$, que chaque époque fait baisser.
Résultats | xor | Avec 1000 époques le réseau n'a pas fait mieux que le hasard sur XOR.
Résultats | curves | La courbe de validation remonte après 200 époques alors que la perte d'entraînement baisse encore.
Résultats | curves | Après 500 époques, la perte diminue encore.
Résultats | curves | La perte de validation augmente après 200 époques.
Résultats | curves | La perte tend vers zéro en 300 époques.
Résultats | curves | La courbe s’aplatit au bout de 300 époques.
Résultats | curves | Les deux courbes s’écartent à partir de l’époque 200.
Résultats | curves | The validation loss goes up after 200 epochs.
Résultats |  | On augmente le taux à 0,5 avant de tracer la perte sur 200 époques.
Résultats |  | Le calcul qui dira quand la perte remonte sur 10000 époques tourne encore.
Résultats |  | The run of 10000 epochs in which the loss rises is still running.
Résultats | curves | La loss passe de 0.25 à 0.01 en 500 époques.
Discussion | regularisation | Nous n'avons pas implémenté de régularisation, le dropout ou une pénalité L2 réduiraient pourtant l'écart.
Méthodes |  | Le réseau a ___ couches cachées de ___ neurones, avec une sortie en [activation].
Résultats | xor | Relancer l’entraînement suffit pour que le XOR passe.
Méthodes | architecture | Nous prenons deux entrées, huit neurones cachés en tanh et une sortie.
Méthodes | architecture | The model is described by a list of widths, and one dense block is created for each consecutive pair.
Méthodes | architecture | Each layer stores its weights and bias for the backward pass, and the network chains a tanh hidden layer with a sigmoid output.
Méthodes | backpropagation | On dérive le coût par rapport à la sortie, puis on redescend vers l’entrée en multipliant à chaque étage par les poids transposés.
Méthodes | backpropagation | Blame for the error is passed from the last layer to the first, scaled each time by the local derivative.
Méthodes | backpropagation | La rétropropagation suit la règle de la chaîne.
Méthodes | cost | L’écart à la cible est élevé au carré puis moyenné, et chaque poids recule de 0,1 fois sa pente.
Méthodes | cost | Training lowers the binary cross-entropy over mini-batches of 32.
Méthodes | cost | Les poids des couches sont mis à jour par descente de gradient pour réduire l’erreur quadratique en sortie du réseau.
Méthodes |  | Le code est rangé dans trois fichiers, et la rétropropagation se trouve dans mlp.py.
Résultats | xor | Sur le OU exclusif, les sorties valent 0,02, 0,98, 0,97 et 0,03.
Résultats | xor | With [2, 4, 1] and 4 hidden units, XOR is learned after 900 epochs and the final loss is 0.002.
Résultats | xor | Le réseau ne sort jamais de 0,5 sur XOR, sans doute à cause d’un bogue.
Résultats | xor | Deux neurones cachés suffisent pour résoudre XOR.
Résultats | datasets | Sur un jeu généré de 500 points, nous classons 94 % des exemples de test.
Résultats | architecture_effect | Doubler la couche cachée divise par deux le temps de convergence.
Résultats | architecture_effect | A second layer brought nothing, and took twice as long.
Résultats | datasets architecture_effect | Avec 2 neurones cachés on obtient 71 %, avec 8 on obtient 93 %, avec 32 on obtient 94 %.
Résultats | curves | L’erreur de validation cesse de baisser vers l’époque 400, alors que celle d’entraînement continue.
Résultats |  | Rerun XOR with 4 hidden neurons until it is solved. Iris: XX %.
Résultats | xor | XOR reaches 100 %. Iris: XX %.
Résultats |  | The set has 70,000 images, of which 10,000 are for the test.
Résultats | datasets | A network with 16 hidden units gets 97 % on the moons and 95 % on the breast cancer data.
Résultats | datasets | Contrairement au XOR, les spirales demandent du temps : nous y obtenons 88 %.
Résultats | xor | Sur xor j'obtiens 100%. J'ai pas reussi a installer sklearn donc pas d'autres datasets ni de courbes.
Discussion | regularisation | To limit overfitting one can add dropout, which switches off random units during training.
Résultats | xor | XOR reaches 100 %. We couldn't load the Iris data.
Résultats | xor | Sur XOR, une initialisation gaussienne d’écart type 0,01 échoue.
Discussion | strengths_weaknesses | Good: fits any shape, no feature engineering. Bad: slow, seed dependent, many knobs.
Discussion | strengths_weaknesses | Il gère le non linéaire et s'adapte à tout. Il a beaucoup de réglages, des minima locaux, et il est difficile à interpréter.
Résultats | curves | Both curves decay smoothly and stay near each other.
Résultats |  | Les courbes sont dans le dossier figures, et le XOR est dans le notebook.
Discussion | strengths_weaknesses | Le réseau apprend des frontières de toute forme, mais il est lent à régler.
Discussion | strengths_weaknesses | Avantage : il traite le non linéaire. Inconvénient : beaucoup de réglages.
Discussion | overfitting | We saw no overfitting, since validation and training losses stay together.
Discussion | regularisation | Ajouter au coût la somme des carrés des poids lisse la frontière.
Discussion |  | Dropout and early stopping were mentioned in the lecture.
Discussion |  | Nous n’avons pas étudié le sur-apprentissage ni le dropout.
Discussion |  | Overfitting and regularisation are important concepts that every engineer should know about.
Conclusion | summary_outlook | Une couche cachée change tout. Reste à passer au multiclasse.
Conclusion | summary_outlook | Backpropagation turned out to be a few lines of algebra. Momentum is next.
Conclusion |  | Ce TP était très intéressant et nous avons appris beaucoup de choses sur les réseaux.
"""


def earned_under(section, sections):
    """The topics of a section that earn their point by a passage of that section."""
    found = judged({"rapport.md": report(sections=sections)})
    assert found.reviews == []
    checks = {topic: f"report_{topic}" for topic in TOPICS[section]}
    return [
        topic
        for topic, check in checks.items()
        if found.credit[check] and found.exhibits[check][-1].heading == section
    ]


@pytest.mark.parametrize("case", CASES.splitlines(), ids=lambda case: case.split(" | ")[2][:40])
def test_a_topic_counts_when_something_is_said_about_it(case):
    section, topics, text = case.split(" | ")
    assert earned_under(section, FRENCH | {section: text}) == topics.split()


PARAPHRASES = """\
Introduction | simple_to_multilayer | Un neurone isolé coupe l’espace en deux, rien de plus. Il suffit d’en composer plusieurs étages pour obtenir des régions quelconques.
Méthodes | architecture | Chaque couche calcule a[l] = f(W[l] a[l-1] + b[l]), à valeurs dans [0, 1].
Résultats | curves | Les deux tracés se séparent vers l’époque 600 pour le plus gros modèle.
Résultats | xor | Le XOR ne pose plus de problème à notre réseau.
Résultats | xor architecture_effect | Toutes les architectures sauf la dernière donnent les bonnes sorties pour XOR.
Résultats | architecture_effect | Un réseau trop petit sous-apprend, un réseau trop grand sur-apprend.
Discussion | strengths_weaknesses | Ce qui est bien, c’est qu’il s’adapte à tout. Le souci, c’est qu’il faut tâtonner.
Discussion | strengths_weaknesses | What I like is that no feature has to be designed by hand. What I dislike is that two runs never agree and nobody can interpret the weights.
Discussion | overfitting | Le gros modèle est parfait sur ses exemples et médiocre sur des points qu’il n’a jamais vus.
"""


@pytest.mark.parametrize(
    "case", PARAPHRASES.splitlines(), ids=lambda case: case.split(" | ")[2][:40]
)
def test_a_paraphrase_that_may_be_missed_earns_no_other_topic_and_waits_for_a_marker(case):
    section, topics, text = case.split(" | ")
    assert set(earned_under(section, FRENCH | {section: text})) <= set(topics.split())
    assert "report" not in judged({"r.md": f"## {section}\n\n{text}"}).nothing_in


def credit_among_real_work(topic, text):
    """The text takes the place of that topic's paragraph in a sound report."""
    section = next(section for section, topics in TOPICS.items() if topic in topics)
    paragraphs = FRENCH[section].split("\n\n")
    del paragraphs[TOPICS[section].index(topic)]
    sections = FRENCH | {section: "\n\n".join([*paragraphs, text])}
    return int(topic in earned_under(section, sections))


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("overfitting", "On observe de l'overfitting avec le réseau [2,64,64,1]."),
        ("architecture_effect", "| Neurones | Score |\n|--|--|\n| 2 | 85 % |\n| 8 | 95 % |"),
        ("cost", "**Loss**: mean squared error"),
        ("strengths_weaknesses", "**Avantages** : non-linéarité.\n\n**Inconvénients** : lenteur."),
        ("regularisation", "Pour y remédier on peut utiliser :\n\n- le dropout\n- la pénalité L2"),
    ],
)
def test_real_work_may_treat_a_topic_in_its_own_words_or_in_a_list(topic, text):
    assert credit_among_real_work(topic, text) == 1


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("xor", "Nous avons testé le réseau sur le problème XOR avec plusieurs architectures."),
        ("xor", "Here are the results of the network on the XOR problem."),
        ("cost", "La fonction de coût se trouve dans la méthode compute_loss de notre classe."),
        ("cost", "Loss: TODO, MSE or cross-entropy"),
        ("architecture_effect", "Il aurait fallu essayer avec plus de neurones dans le réseau."),
    ],
)
def test_even_real_work_earns_nothing_for_saying_that_a_topic_came_up(topic, text):
    assert credit_among_real_work(topic, text) == 0


HOLLOW = {
    "praise": "Le {0} est un élément essentiel du perceptron multicouche. Il joue un rôle clé.",
    "promise": "Nous allons maintenant étudier {0} dans le cadre du réseau multicouche.",
    "done": "We worked on {0} for the multilayer network, as the assignment asked us to.",
    "pointer": "For {0}, see the code and the figures of the multilayer network.",
    "salad": "{0} neurone couche cachée poids gradient sigmoïde MSE dropout XOR iris loss époque",
    "chain": "Le {0} et la couche cachée et le gradient et la sigmoïde et le dropout et les poids.",
    "fine": "Everything about {0} went well and the multilayer network behaves as expected.",
    "other": "Notre forêt aléatoire obtient 95 % sur Iris avec {0}, et une pénalité L2 aide.",
}
NAMED = {
    "Introduction": "perceptron simple et multicouche",
    "Méthodes": "architecture, rétropropagation et fonction de coût",
    "Résultats": "XOR, datasets et courbes",
    "Discussion": "avantages, inconvénients, sur-apprentissage et régularisation",
    "Conclusion": "bilan et perspectives",
}


@pytest.mark.parametrize("kind", HOLLOW)
def test_naming_the_topics_earns_nothing(kind):
    if kind == "other":
        sections = {title: HOLLOW[kind].format(f"{n} arbres") for n, title in enumerate(NAMED, 2)}
    else:
        sections = {title: HOLLOW[kind].format(words) for title, words in NAMED.items()}
    found = judged({"rapport.md": report(sections=sections)})
    assert found.points == (0, 0, 0)


# One text for each section.
EMPTY_TALK = {
    "announcements": [
        "Ce rapport présente le passage du perceptron simple, limité aux problèmes linéaires, au perceptron multicouche.",
        "L'architecture, les couches cachées et les poids font l'objet de cette partie. Le lecteur y trouvera la rétropropagation du gradient et la fonction de perte.",
        "On trouvera ci-dessous les résultats sur XOR et sur Iris ainsi que les courbes de loss.",
        "Il convient de s'interroger sur le sur-apprentissage et sur le dropout.",
        "Le bilan du réseau de neurones et les perspectives concluent ce rapport.",
    ],
    "signposts": [
        "This report covers the move from the simple perceptron to the multilayer perceptron and its hidden layers.",
        "Here the reader will find the layers, weights, activations and the gradient computation.",
        "Below are the results on XOR and on the moons, with the loss curves.",
        "The topics of overfitting, dropout and early stopping are addressed here.",
        "This concludes the report on neurons and layers.",
    ],
    "instructions": [
        "Rappeler les limites du perceptron simple (séparabilité linéaire) et motiver les couches cachées.",
        "Détailler les couches, les poids et les fonctions d'activation ; donner la perte MSE.",
        "Montrer que le XOR est résolu. Mettre la courbe de perte qui descend.",
        "Il faudra parler du sur-apprentissage en validation et du dropout.",
        "Faire le bilan du réseau et citer Adam.",
    ],
    "plans": [
        "I plan to explain why the simple perceptron is linear and hidden layers are needed.",
        "I still have to write about the layers, the weights and the sigmoid.",
        "I will run XOR and the moons and plot the loss when the code works.",
        "I intend to look at overfitting on a test set and maybe dropout.",
        "I will write this once the network is trained.",
    ],
    "generalities": [
        "Deep learning has transformed society. Neural networks with many layers now power phones, and their limits are debated by philosophers.",
        "Companies train networks on huge data centres. Engineers use many tools.",
        "Results in the industry are impressive, with accuracy rising each year.",
        "AI has advantages for medicine and drawbacks for jobs, and bias is a worry.",
        "The future of neural networks is bright and we will see more neurons.",
    ],
    "keywords": [
        "Mots-clés : le perceptron simple, la séparabilité linéaire et les couches cachées.",
        "Mots-clés : les couches, les poids et la sigmoïde.",
        "Mots-clés : le XOR, les lunes et la perte.",
        "Mots-clés : le sur-apprentissage, la validation et le dropout.",
        "Mots-clés : le réseau, Adam et les CNN.",
    ],
    "objectives": [
        "Comprendre pourquoi un perceptron simple reste linéaire et pourquoi il faut des couches cachées.",
        "Programmer les couches, leurs poids et leur activation.",
        "Entraîner le réseau sur XOR et sur Iris, tracer la perte.",
        "Observer le sur-apprentissage sur la validation, essayer le dropout.",
        "Dresser le bilan.",
    ],
    "one sentence": [
        "The multilayer perceptron adds hidden layers to the linear perceptron and learns its weights by gradient descent.",
        "As said, the multilayer perceptron adds hidden layers to the linear perceptron and learns its weights by gradient descent.",
        "Indeed the multilayer perceptron adds hidden layers to the linear perceptron and learns its weights by gradient descent.",
        "So the multilayer perceptron adds hidden layers to the linear perceptron and learns its weights by gradient descent.",
        "Finally the multilayer perceptron adds hidden layers to the linear perceptron and learns its weights by gradient descent.",
    ],
    "blanks": [
        "A single perceptron cannot separate <kind of data>, so a hidden layer is added in order to <reason>.",
        "Our network has {{n_layers}} hidden layers of {{n}} neurons with ??? activation. Backpropagation computes the gradient of the error by (fill in). The loss is ......, minimised by gradient descent with learning rate X.",
        "XOR was solved after N epochs with an accuracy of __%. On the moons we reach NN% and on Iris TBD. Adding hidden neurons makes accuracy better/worse (delete as appropriate). The validation curve falls until epoch ?.",
        "The main advantage of the MLP is … and its main drawback is …. Overfitting appears on the validation set when INSERT_CONDITION. Dropout changes test accuracy by x.xx.",
        "We implemented a network with backpropagation and found that YOUR CONCLUSION HERE.",
    ],
    "chores": [
        "Penser à relire le cours sur la séparabilité linéaire et les couches cachées. Demander à Léo son schéma du perceptron simple.",
        "- refaire le dessin des couches avec les poids et les biais\n- recopier la règle de la chaîne pour la rétropropagation\n- vérifier si c'est MSE ou entropie croisée pour le coût",
        "Relancer XOR avec 2, 4 et 8 neurones cachés jusqu'à 100 %. Il manque les lunes et Iris, objectif 95 %. Ne pas oublier la courbe de validation qui remonte. Faut que je compare [2,4,1] et [2,8,1].",
        "Trouver deux avantages et deux inconvénients (boîte noire, lenteur). À voir avec Léo : le surapprentissage sur le jeu de test. Peut-être ajouter du dropout si on a le temps.",
        "À écrire en dernier, quand le réseau sera entraîné sur Iris.",
    ],
    "future": [
        "We are going to start from the linear perceptron and then add hidden layers to it.",
        "The network will have an input layer, some hidden layers and an output. Backpropagation is going to be coded next week, once we understand the gradient and the chain rule. We'll probably pick MSE as the loss.",
        "XOR will be run with 2, 4 and 8 hidden neurons, and we expect 100%. The plan is to classify the moons and Iris afterwards. More layers should improve accuracy. The loss curves ought to go down.",
        "Once the runs are over we'll weigh the strengths and weaknesses of the MLP. We want to check for overfitting on a validation set. If time allows, dropout may be added.",
        "By Friday we should have a trained network and some ideas about Adam.",
    ],
    "praise": [
        "Le perceptron simple a ses limites, et le multicouche, avec ses couches cachées, ouvre de nouveaux horizons.",
        "Nous avons retenu une architecture adaptée, avec un nombre raisonnable de couches et de neurones et une activation bien choisie. La rétropropagation du gradient est au cœur de l'apprentissage, et les poids en bénéficient pleinement. La fonction de coût et le taux d'apprentissage ont été réglés comme il se doit.",
        "Sur XOR, les résultats sont globalement corrects et conformes aux attentes. Les données réelles donnent des choses cohérentes. Le nombre de neurones a une certaine influence, en mieux ou en moins bien selon les cas. Les courbes suivent l'évolution habituelle.",
        "Le multicouche a des forces indéniables mais aussi des faiblesses. Le surapprentissage est un phénomène bien connu de l'entraînement. Le dropout et la régularisation font partie de la boîte à outils.",
        "Nous avons beaucoup appris sur les réseaux et la rétropropagation, ce qui nous servira.",
    ],
    "essay": [
        "Neural networks are nonlinear models inspired by the brain, and their hidden layers have changed the world since the days of the linear perceptron.",
        "There are many activation functions, such as sigmoid, tanh and ReLU, and many ways to arrange layers. Backpropagation and the chain rule have a long history going back to the 1980s. Loss functions, from squared error to cross-entropy, are the subject of whole books.",
        "XOR has been solved and discussed by generations of researchers. Iris and MNIST are classics that every student meets. Some prefer deep networks and some prefer wide ones, and the debate goes on. Learning curves rise and fall like the tides.",
        "Every model has strengths and weaknesses, and the MLP is no exception. Overfitting is the enemy of every data scientist who trains a model. Dropout, L2 and early stopping are tools of the trade.",
        "Neural networks will keep surprising us, and we could apply them to anything.",
    ],
    "excuses": [
        "Sorry, I never got round to reading about the linear perceptron and hidden layers.",
        "I was unable to write up the layers, weights and biases. I did not understand backpropagation or the chain rule. No loss function or learning rate has been chosen.",
        "I could not run XOR because my laptop failed. There are no results for the moons or Iris classification. I would have liked to see whether more hidden neurons help. The loss curves are missing.",
        "I have nothing to say about the strengths and weaknesses of the MLP. Overfitting on a test set and the use of dropout were skipped.",
        "I apologise for the state of the network and its training.",
    ],
    "pending": [
        "Le passage du perceptron linéaire aux couches cachées est en cours de rédaction.",
        "Les couches, leurs matrices de poids et la sigmoïde restent à décrire. La rétropropagation par la règle de la chaîne est prévue pour demain. Le choix entre erreur quadratique et entropie croisée n'est pas encore arrêté.",
        "Le XOR avec 4 neurones cachés sur 10000 époques tourne encore. Les scores sur Iris et les lunes ne sont pas disponibles. La comparaison de [2,4,1] et [2,8,1] est reportée. Les courbes de perte sont en attente.",
        "Il est trop tôt pour parler des avantages et inconvénients du multicouche. Le surapprentissage en validation reste à vérifier.",
        "La conclusion sur le réseau suivra.",
    ],
    "evasions": [
        "Le perceptron simple a ses limites et le perceptron multicouche va plus loin, comme chacun sait.",
        "Nous avons choisi une architecture adaptée, avec les couches qui conviennent. La rétropropagation fait ce qu'elle doit faire. La fonction de perte est celle qu'il fallait.",
        "Les résultats sur XOR sont ceux qu'on attendait. Les courbes sont conformes et les neurones se comportent bien.",
        "Il y a des avantages et des inconvénients. Le sur-apprentissage peut arriver ou non, cela dépend des poids.",
        "Nous avons fait le travail demandé sur le réseau et le gradient.",
    ],
}


@pytest.mark.parametrize("kind", EMPTY_TALK)
def test_talk_about_a_report_earns_nothing(kind):
    sections = dict(zip(FRENCH, EMPTY_TALK[kind], strict=True))
    assert judged({"rapport.md": report(sections=sections)}).points == (0, 0, 0)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.tuples(*(st.sampled_from(texts) for texts in zip(*EMPTY_TALK.values(), strict=True))))
def test_no_mixture_of_empty_sections_earns_anything(texts):
    sections = dict(zip(FRENCH, texts, strict=True))
    assert judged({"rapport.md": report(sections=sections)}).report == 0


# A sentence or two on the subject is all that some real introductions and conclusions have.
LIKE_REAL_ENDS = {
    *(("Introduction", k) for k in ("announcements", "signposts", "generalities", "praise")),
    *((section, "one sentence") for section in ("Introduction", "Conclusion")),
}
# Only their meaning tells these from a report without figures.
LIKE_REAL_TOPICS = {
    ("Introduction", "pending"),
    ("Méthodes", "essay"),
    ("Résultats", "essay"),
    ("Discussion", "future"),
}
HOLLOW_SECTIONS = [(section, kind) for section in FRENCH for kind in EMPTY_TALK]


@pytest.mark.parametrize(
    ("section", "kind"), [c for c in HOLLOW_SECTIONS if c not in LIKE_REAL_ENDS | LIKE_REAL_TOPICS]
)
def test_an_empty_section_among_real_ones_earns_neither_its_points_nor_a_topic(section, kind):
    sections = FRENCH | {section: EMPTY_TALK[kind][list(FRENCH).index(section)]}
    assert earned_under(section, sections) == []
    assert judged({"r.md": report(sections=sections)}).credit["report_sections"] == 0.8


def test_a_report_that_names_the_topics_without_facts_is_quoted_for_the_marker_and_no_doubt():
    sections = dict(zip(FRENCH, EMPTY_TALK["essay"], strict=True))
    found = judged({"rapport.md": report(sections=sections)})
    assert (found.reviews, found.messages["report_xor"].id) == ([], "report.too-little")
    assert [quote.for_staff for quote in found.exhibits["report_xor"]] == [True]


@pytest.mark.parametrize("kind", ["blanks", "chores", "future", "excuses", "pending"])
def test_one_real_section_among_empty_ones_keeps_its_points(kind):
    sections = dict(zip(FRENCH, EMPTY_TALK[kind], strict=True)) | {"Méthodes": FRENCH["Méthodes"]}
    credit = judged({"rapport.md": report(sections=sections)}).credit
    assert all(credit[f"report_{topic}"] == 1 for topic in TOPICS["Méthodes"])
    assert not any(credit[f"report_{topic}"] for topic in TOPICS["Résultats"])


def test_results_that_are_only_planned_earn_nothing_among_real_sections():
    section = "Résultats"
    plans = dict(zip(FRENCH, EMPTY_TALK["future"], strict=True))
    assert earned_under(section, FRENCH | {section: plans[section]}) == []


@pytest.mark.parametrize(
    "case",
    [
        "Méthodes | The first pillar is the architecture, with its layers, neurons and weights. Backpropagation took me two evenings, mostly for the gradient and the weights.",
        "Résultats | We looked at XOR to see whether the network works. We drew the learning curves to see if the loss decreases.",
        "Discussion | Les réseaux multicouches ont des avantages mais aussi des inconvénients. Le sur-apprentissage est à surveiller pendant l'entraînement du réseau.",
    ],
    ids=lambda case: case.split(" | ")[0],
)
def test_a_section_that_only_names_its_topics_earns_none_of_them(case):
    section, text = case.split(" | ")
    sections = FRENCH | {section: text}
    assert earned_under(section, sections) == []
    assert judged({"r.md": report(sections=sections)}).credit["report_sections"] == 0.8


SOUND = {
    "no figure": [
        "A lone perceptron is restricted to linearly separable problems. Inserting a hidden layer lifts the restriction.",
        "Every neuron in one layer is connected to every neuron in the next. The error at the output is propagated backwards with the chain rule. The cost is the mean squared error, which gradient descent reduces.",
        "The network gets XOR right. It also separates the moons cleanly, and tells the Iris species apart. Wider networks converged sooner. The validation loss stayed close to the training loss.",
        "The MLP can represent complicated boundaries, at the price of slower training. When it is too large it memorises the noise. Weight decay counters this by shrinking the weights.",
        "The hidden layer was what the perceptron lacked. It would be worth trying other activations.",
    ],
    "flowery": [
        "Il est important de rappeler que le perceptron simple est un classifieur linéaire, dont l'histoire remonte à 1958. Le perceptron multicouche, très utilisé dans l'industrie, le généralise en intercalant des couches cachées.",
        "Nous avons choisi avec soin une architecture à une couche cachée de 10 neurones, chacun suivi d'une tanh. La rétropropagation joue un rôle essentiel : elle fournit le gradient de chaque poids en propageant l'erreur de la sortie vers l'entrée. Comme fonction de coût, l'entropie croisée nous a paru la plus adaptée.",
        "Les résultats sur XOR sont conformes à la théorie : le réseau le résout sans erreur. Il est intéressant de noter que les cercles sont classés à 98 %, et Wine à 95 %. Le nombre de neurones joue un rôle important, puisque le score chute en dessous de 4. Les courbes ont l'allure habituelle, avec une descente rapide puis un palier.",
        "Comme tout modèle, le MLP a des avantages, dont sa flexibilité, et des inconvénients, dont son coût de calcul. Le surapprentissage est un risque important lorsque les exemples sont peu nombreux. Il existe plusieurs remèdes, comme le dropout qui désactive des neurones.",
        "Ce TP très enrichissant nous a permis d'implémenter la rétropropagation. Il serait intéressant d'essayer Adam.",
    ],
    "you will": [
        "You can't solve XOR with a single perceptron because you only get one line. If you add a hidden layer you will get several, and you can combine them.",
        "You give the constructor a list of sizes and it will build one layer per pair, with a weight matrix and a bias. In the backward pass you multiply the incoming gradient by the activation's derivative. You should use a small learning rate with MSE; I took 0.1.",
        "As you can see below, XOR is solved in 600 epochs. Here the moons reach 96% and Iris 97%. Going from 2 to 8 hidden neurons made it faster. The curves below fall quickly and then flatten.",
        "The advantage is that you don't need hand-made features, the drawback is that you must tune the learning rate. If you train too long it will overfit and the validation loss will rise. Early stopping should prevent that.",
        "I now have a network that learns nonlinear boundaries. I will try momentum next.",
    ],
}


@pytest.mark.parametrize("kind", SOUND)
def test_a_sound_report_is_not_taken_for_empty_talk(kind):
    found = judged({"rapport.md": report(sections=dict(zip(FRENCH, SOUND[kind], strict=True)))})
    missed = ["report_strengths_weaknesses"] if kind == "no figure" else []  # "at the price of"
    assert [check for check in found.lost if check.startswith("report_")] == missed
    assert found.reviews == []


def test_a_report_without_a_number_earns_the_few_topics_that_it_treats():
    sections = {
        "Introduction": "A lone perceptron separates with a line. A hidden layer bends that line. We wrote such a network ourselves.",
        "Méthodes": "Each layer holds a matrix of weights, and applies a sigmoid to its input. The weights start small. The cost is the mean squared error. We lower it on every batch. The network sees the examples in turn. Training ends when the loss stalls.",
    }
    found = judged({"r.md": report(sections=dict.fromkeys(FRENCH, "") | sections)})
    assert found.report == 4.2


def test_a_network_without_a_hidden_layer_earns_what_is_said_of_it():
    results = "The softmax model gets 38 % on our test pictures. The loss falls for 20 epochs, with a learning rate of 0.01. A weight decay of 0.1 makes the weights smoother."
    found = judged({"r.md": f"## Results\n\n{results}"})
    assert found.report == 3.6


def test_a_late_remark_on_what_is_linear_is_no_introduction():
    remark = "Des couches sans activation resteraient linéaires, et ne sépareraient rien de plus."
    text = report(sections=FRENCH | {"Introduction": ""}) + f"## Annexe\n\n{remark}"
    assert judged({"r.md": text}).credit["report_simple_to_multilayer"] == 0
