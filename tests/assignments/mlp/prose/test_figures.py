"""Figures as students really hand them in."""

import base64
import io
import json

import numpy as np
import pypdfium2 as pdfium
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from PIL import Image

from grader.documents import limits
from grader.results import Picture
from tests.support.pictures import colour_blocks, pdf_of, png, screenshot_of_code, titled_plots
from tests.support.reports import CAPTIONS, FRENCH, judged, plot, report, whole_hand_in

NAMES = ("frontiere", "courbes_apprentissage", "poids", "comparaison-architectures", "Overfitting")
CURVES = 'plt.plot(mlp.history["loss"])\n'


def earned(files):
    """The kinds that earn something, with their credit. Nothing may be in doubt."""
    found = judged(files)
    assert found.reviews == []
    credits = found.credit.items()
    return {name[7:]: share for name, share in credits if name.startswith("figure_") and share}


def drawn(title, values=(3, 1, 2), **names):
    figure = Figure()
    figure.subplots().set(title=title, **names)
    figure.axes[0].plot(values)
    return figure


def saved(figure, kind, **options):
    data = io.BytesIO()
    figure.savefig(data, format=kind, **options)
    return data.getvalue()


def test_files_that_nothing_links_to_are_known_by_their_names():
    files = {f"out/{name}_20270105-1412.png": plot(name) for name in NAMES}
    assert judged(files).figures == 4


@pytest.mark.parametrize(
    "link",
    [
        "Mes images/Fig 1.png",
        "mes%20images/FIG%201.PNG",
        "/home/ada/tp2/Mes images/Fig 1.png",
        r"C:\Users\Ada\tp2\Mes images\Fig 1.png",
        "file:///home/ada/Fig%201.png",
        "../Fig 1.png",
    ],
)
def test_a_link_that_is_absolute_or_in_the_wrong_case_finds_its_picture(link):
    files = {"r.md": f"![{CAPTIONS[0]}]({link})", "Mes images/Fig 1.png": plot(1)}
    assert earned(files) == {"decision": 1}


def test_a_caption_without_its_picture_earns_nothing():
    assert earned({"rapport.md": whole_hand_in()["rapport.md"]}) == {"comparison": 1}


def test_captions_may_stand_above_their_pictures():
    text = "".join(f"Figure {n} : {CAPTIONS[n]}\n\n![]({n}.png)\n\n" for n in (1, 2))
    found = judged({"r.md": text, "1.png": plot(1), "2.png": plot(2)})
    assert found.exhibits["figure_weights"][0].file == "2.png"


def test_a_picture_without_a_caption_is_known_by_the_text_that_leads_to_it():
    text = "## Résultats\n\nVoici les poids appris :\n\n![](image-1.png)"
    assert earned({"r.md": text, "image-1.png": plot(1)}) == {"weights": 1}


@pytest.mark.parametrize(
    "code",
    [
        CURVES + 'plt.savefig(f"out/fig_{time.time():.0f}.png")',
        f"def draw(mlp, path):\n    {CURVES}    plt.savefig(path)\n"
        'draw(m, "out/fig_1799158320.png")',
    ],
)
def test_a_timestamp_for_a_name_is_explained_by_the_code_that_saves_it(code):
    assert earned({"main.py": code, "out/fig_1799158320.png": plot(1)}) == {"curves": 1}


def test_code_that_draws_a_figure_which_is_not_handed_in_earns_half():
    assert earned({"main.py": CURVES + "plt.show()"}) == {"curves": 0.5}
    assert earned({"main.py": "# " + CURVES + 'print("Poids appris")'}) == {}


def test_a_notebook_output_is_known_by_its_cell():
    def cell(source, seed):
        output = {"data": {"image/png": base64.b64encode(plot(seed)).decode()}}
        return {"cell_type": "code", "source": source, "outputs": [output] if seed else []}

    helper = "def look(m):\n    plt.contourf(xx, yy, m.predict(grid))\n"
    notebook = {"cells": [cell(helper, 0), cell("look(mlp)", 1), cell(CURVES, 2)]}
    assert earned({"tp.ipynb": json.dumps(notebook)}) == {"decision": 1, "curves": 1}


@pytest.mark.parametrize("kind", ["pdf", "svg", "jpg"])
def test_plots_count_in_any_format_that_matplotlib_saves(kind):
    assert earned({f"loss.{kind}": saved(drawn(""), kind)}) == {"curves": 1}


def test_a_pdf_of_several_plots_is_read_by_their_titles():
    data = io.BytesIO()
    with PdfPages(data) as pages:
        pages.savefig(drawn("Learning curve"))
        pages.savefig(drawn("Weights", (1, 5, 0, 4)))
    assert earned({"plots.pdf": data.getvalue()}) == {"curves": 1, "weights": 1}


def test_a_plot_pasted_into_a_pdf_as_strokes_is_found_by_its_caption():
    page = Figure(figsize=(8.27, 11.69))
    page.add_axes((0.2, 0.5, 0.6, 0.3)).plot([3, 1, 2])
    page.text(0.2, 0.44, f"Figure 1 : {CAPTIONS[1]}")
    assert earned({"rapport.pdf": saved(page, "pdf")}) == {"curves": 1}


@pytest.mark.parametrize("score", ["2/4.", "50 %"])
def test_a_score_that_wraps_onto_its_own_line_of_a_pdf_is_no_page_number(score):
    page = Figure(figsize=(8.27, 11.69))
    for y, line in ((0.9, "On XOR, the simple perceptron gets"), (0.88, score), (0.05, "1/2")):
        page.text(0.1, y, line)
    (document,) = judged({"report.pdf": saved(page, "pdf")}).documents.documents
    assert " ".join(paragraph.text for paragraph in document.paragraphs).endswith(f"gets {score}")


@pytest.mark.parametrize(
    "caption", ["Training and validation error", "Erreur d’entraînement et de validation"]
)
def test_learning_curves_are_known_by_what_they_plot(caption):
    assert earned({"r.md": f"![{caption}](1.png)", "1.png": plot(1)}) == {"curves": 1}


def test_blank_pictures_do_not_count():
    axes_only = drawn("Poids", ())
    files = {"loss.png": saved(Figure(), "png"), "poids.png": saved(axes_only, "png")}
    assert (
        earned(files | {"decision.png": plot(1, size=(8, 8)), "x.png": plot(1, empty=True)}) == {}
    )


def test_a_curve_that_keeps_to_the_axes_is_not_blank():
    figure = drawn("Accuracy", [1 - 0.95**epoch for epoch in range(5000)])
    figure.axes[0].set(xlabel="epoch", ylabel="accuracy")
    assert earned({"history.png": saved(figure, "png", bbox_inches="tight")}) == {"curves": 1}
    assert earned({"history.jpg": saved(drawn("Accuracy", ()), "jpg")}) == {}


def test_a_plot_in_16_bit_grey_is_not_blank():
    grey = np.asarray(Image.open(io.BytesIO(plot(1))).convert("L"), np.uint16) * 257
    Image.fromarray(grey).save(file := io.BytesIO(), "PNG")
    assert earned({"loss.png": file.getvalue()}) == {"curves": 1}


def test_a_repeated_picture_counts_once_even_resized_or_saved_again():
    copies = [plot(1), plot(1), plot(1, size=(960, 720)), plot(1, kind="JPEG"), plot(1, (333, 250))]
    assert len(earned({f"{n}.png": copy for n, copy in zip(NAMES, copies, strict=True)})) == 1


def test_two_plots_that_look_alike_are_not_a_repeat():
    falling = [1 / n for n in range(1, 40)]
    rising = [value + n / 150 for n, value in enumerate(falling)]
    files = {"loss.png": falling, "overfitting.png": rising}
    assert len(earned({name: saved(drawn("", y), "png") for name, y in files.items()})) == 2


def test_one_picture_counts_for_two_kinds_at_most():
    assert len(earned({"_".join(NAMES) + ".png": plot(1)})) == 2


def test_the_earlier_labs_figures_do_not_count():
    assert earned({"tp1/frontiere.png": plot(1), "loss_perceptron_simple.png": plot(2)}) == {}


def test_a_figure_may_be_the_comparison_with_the_simple_perceptron():
    assert earned({"perceptron_simple_vs_mlp.png": plot(1)}) == {"comparison": 1}


def test_staff_see_a_thumbnail_beside_the_kind_that_was_assumed():
    _, picture = judged({"poids.png": plot(1)}).exhibits["figure_weights"]
    assert (picture.label.id, picture.file) == ("figures.kind.weights", "poids.png")
    assert picture.jpeg.startswith(b"\xff\xd8")


def test_a_picture_of_unknown_kind_is_shown_to_the_marker_and_is_no_doubt():
    files = whole_hand_in() | {"20270105_141203.png": plot(9)}
    assert len(earned(files)) == 6
    del files["img/3.png"]
    assert len(earned(files)) == 5
    (picture,) = judged(files).exhibits["figure_weights"]
    assert (type(picture), picture.file) == (Picture, "20270105_141203.png")


def test_a_logo_or_a_copy_of_a_known_picture_is_no_doubt():
    files = {"loss.png": plot(1), "Figure_1.png": plot(1), "logo.png": plot(2)}
    assert earned(files) == {"curves": 1}


def test_a_damaged_picture_that_could_have_counted_goes_to_review():
    (review,) = judged({"loss.png": plot(1)[:300]}).reviews
    assert review.message.args["file"] == "loss.png"


FIVE = dict.fromkeys(("decision", "curves", "weights", "architectures", "overfitting"), 1)


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_plots_with_no_useful_name_are_known_by_their_titles_and_axes(kind):
    files = {f"plot_2027-01-05_{n}.{kind}": saved(f, kind) for n, f in enumerate(titled_plots())}
    assert earned(files) == FIVE


def test_plots_pasted_into_a_pdf_without_captions_are_known_and_placed():
    pictures = [saved(figure, "png") for figure in titled_plots()]
    files = {"lab1_x/rapport.pdf": pdf_of(report("{title}"), pictures)}
    assert earned(files).items() >= FIVE.items()
    _, picture = judged(files).exhibits["figure_weights"]
    assert picture.page == 3
    assert picture.box == pytest.approx((0.2, 0.6, 0.8, 0.92), abs=0.02)
    _, alone = judged({"x.png": pictures[2]}).exhibits["figure_weights"]
    assert picture.fingerprint == alone.fingerprint != ""


def test_a_plot_drawn_in_a_pdf_as_strokes_needs_no_caption_and_is_no_prose():
    page = Figure(figsize=(8.27, 11.69))
    page.text(0.1, 0.9, "We trained the network on the moons for a long time.")
    page.add_axes((0.2, 0.5, 0.6, 0.3), xlabel="Epoch", ylabel="Loss").plot([3, 1, 2])
    files = {"rapport.pdf": saved(page, "pdf")}
    assert earned(files) == {"curves": 1}
    (document,) = judged(files).documents.documents
    assert len(document.paragraphs) == 1


def test_a_plot_whose_letters_are_strokes_too_is_read_from_its_picture():
    page = Figure(figsize=(8.27, 11.69))
    page.text(0.1, 0.9, "We trained the network on the moons for a long time.")
    axes = page.add_axes((0.2, 0.5, 0.6, 0.3))
    axes.plot([3, 1, 2])
    axes.set_title("Hidden weights").set_path_effects([Normal()])  # drawn as outlines
    assert earned({"rapport.pdf": saved(page, "pdf")}) == {"weights": 1}


def included(pdf, scale, left, bottom):
    """An A4 page that includes the first page of a PDF, as LaTeX does."""
    document = pdfium.PdfDocument.new()
    page = document.new_page(595, 842)
    form = pdfium.PdfDocument(pdf).page_as_xobject(0, document).as_pageobject()
    form.transform(pdfium.PdfMatrix().scale(scale, scale).translate(left, bottom))
    page.insert_obj(form)
    page.gen_content()
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_a_vector_plot_that_a_pdf_includes_gives_its_own_text():
    files = {"rapport.pdf": included(saved(titled_plots()[3], "pdf"), 0.7, 100, 400)}
    assert earned(files) == {"architectures": 1}
    assert "Nombre de neurones" in judged(files).documents.figures[0].labels


def test_a_plot_is_found_on_a_page_that_another_pdf_includes():
    inner = pdf_of(FRENCH["Résultats"], [saved(titled_plots()[1], "png")])
    found = judged({"rapport.pdf": included(inner, 0.9, 30, 42)})
    _, picture = found.exhibits["figure_curves"]
    assert picture.box == pytest.approx((0.23, 0.59, 0.77, 0.88), abs=0.02)


def test_pictures_beside_this_labs_report_count_in_a_folder_of_any_name():
    files = {f"lab1_x/{name}": data for name, data in whole_hand_in().items()}
    assert len(earned(files | {"mlp.py": "x = 1"})) == 6


def test_pictures_pasted_into_the_handout_count_but_not_its_own():
    def page(text, *pictures):
        tags = (
            f'<img src="data:image/png;base64,{base64.b64encode(p).decode()}">' for p in pictures
        )
        return (f"<p>{text}</p>".replace("\n\n", "</p><p>") + "".join(tags)).encode()

    given, own = (saved(figure, "png") for figure in titled_plots()[:2])
    prompts = "\n\n".join(FRENCH.values())
    found = judged({"r.html": page(prompts, given, own)}, {"sheet.html": page(prompts, given)})
    assert (found.credit["figure_decision"], found.credit["figure_curves"]) == (0, 1)


def test_pictures_that_are_no_plots_earn_nothing_whatever_their_names():
    files = {f"{name}.png": colour_blocks(seed) for seed, name in enumerate(NAMES)}
    assert earned(files | {"learned_weights.png": screenshot_of_code()}) == {}


def test_a_name_does_not_outweigh_what_the_plot_says_it_is():
    curve = saved(drawn("", xlabel="Epoch", ylabel="Loss"), "png")
    assert earned({"poids.png": curve}) == {"curves": 1}
    assert earned({"overfitting.png": curve}) == {"curves": 1, "overfitting": 1}


def test_a_caption_that_gives_an_error_by_epoch_is_a_learning_curve():
    text = "![Squared error on both sets, by epoch](1.png)"
    assert earned({"r.md": text, "1.png": plot(1)}) == {"curves": 1}


def test_a_plot_with_words_of_its_own_takes_no_kind_from_the_sentence_before_it():
    text = "Notre décision sur la profondeur tient au coût du calcul.\n\n![](1.png)"
    timing = drawn("Durée du calcul", xlabel="Profondeur", ylabel="Secondes")
    assert earned({"r.md": text, "1.png": saved(timing, "png")}) == {}


@pytest.mark.parametrize(
    ("measure", "text", "shown"),
    [
        ("Validation loss", "The network overfits from the second epoch.", True),
        ("Validation loss", "## Discussion\n\nThe network overfits from the second epoch.", False),
        ("Loss", "The curve above shows that the network overfits.", True),
        ("Loss", "With more neurons there is a risk of overfitting.", False),
    ],
)
def test_text_next_to_a_curve_makes_it_overfitting_only_if_it_is_about_it(measure, text, shown):
    files = {"r.md": f"![](1.png)\n\n{text}"}
    files["1.png"] = saved(drawn("", xlabel="Epoch", ylabel=measure), "png")
    assert ("overfitting" in earned(files)) == shown


def test_a_score_against_an_axis_of_units_compares_architectures():
    figure = drawn("XOR", xlabel="Cells in the hidden part", ylabel="Accuracy")
    assert earned({"1.svg": saved(figure, "svg")}) == {"architectures": 1}


def with_titles(*titles):
    """The whole hand-in, whose captions name every kind, with these titles on its plots."""
    figures = titled_plots()
    for figure, title in zip(figures, titles, strict=True):
        figure.axes[0].set_title(title)
    return whole_hand_in() | {f"img/{n}.png": png(f) for n, f in enumerate(figures, 1)}


def test_only_titles_are_read_when_they_confirm_a_caption_for_every_kind():
    found = judged(with_titles(*CAPTIONS))
    assert found.figures == 5
    assert found.exhibits["figure_curves"][0].text == CAPTIONS[1]


@pytest.mark.parametrize("title", ["Perte par époque", "Poids du perceptron simple"])
def test_a_title_that_belies_its_caption_is_not_passed_over(title):
    found = judged(with_titles(*CAPTIONS[:2], title, *CAPTIONS[3:]))
    assert [check for check in found.lost if check.startswith("figure")] == ["figure_weights"]


def test_panels_share_the_caption_of_their_figure():
    text = "![](1.png)\n\n(a) XOR\n\n![](2.png)\n\n(b) Lunes\n\nFigure 1 : Poids appris"
    found = judged({"r.md": text, "1.png": plot(1), "2.png": plot(2)})
    assert [figure.caption for figure in found.documents.figures] == [
        "(a) XOR – Figure 1 : Poids appris",
        "(b) Lunes – Figure 1 : Poids appris",
    ]


def test_past_the_limit_the_marker_is_told_unless_every_kind_was_found(monkeypatch):
    monkeypatch.setattr(limits, "PICTURES_READ", 6)
    spare = {f"a{n}.png": plot(10 + n) for n in range(6)}
    assert len(earned(whole_hand_in() | spare)) == 6
    (review,) = judged(spare | {"b.png": plot(20)}).reviews
    assert (review.message.id, review.message.args) == ("documents.too-many-pictures", {"limit": 6})


@pytest.mark.parametrize(
    ("legend", "compares"),
    [
        (["[2, 4, 1]", "[2, 8, 1]"], True),
        (["4 neurones", "16 neurones"], True),
        (["[2, 4, 1]"], False),
    ],
)
def test_a_legend_of_several_sizes_compares_architectures(legend, compares):
    figure = drawn("", xlabel="Epoch", ylabel="Loss")
    figure.axes[0].plot([3, 2, 2.5])
    figure.axes[0].legend(legend)
    assert ("architectures" in earned({"1.png": saved(figure, "png")})) == compares


def test_regions_of_colour_are_a_decision_surface_and_a_matrix_is_not():
    surface, _, matrix, *_ = titled_plots()
    surface.axes[0].set_title("Les deux lunes")
    surface.axes[0].scatter(*np.random.default_rng(0).uniform(-1, 1, (2, 40)), c="black")
    matrix.axes[0].set_title("Confusion")
    assert earned({"1.png": saved(surface, "png")}) == {"decision": 1}
    assert earned({"1.png": saved(matrix, "png")}) == {}


def test_a_plot_is_found_in_a_screenshot_of_a_dark_editor():
    screen = Image.open(io.BytesIO(screenshot_of_code("#202020", "white", (1400, 900))))
    screen.paste(
        Image.open(io.BytesIO(saved(titled_plots()[1], "png"))).resize((480, 360)), (800, 60)
    )
    assert earned({"capture.png": png(screen)}) == {"curves": 1}


def test_the_marker_first_sees_a_refused_picture_that_is_named_as_the_missing_kind():
    files = {f"a{n}.png": plot(n) for n in range(13)} | {"poids.png": colour_blocks(0)}
    pictures = judged(files).exhibits["figure_decision"]
    assert (len(pictures), pictures[0].file) == (12, "poids.png")


def silent_curve(values):
    return saved(drawn("", values), "png")


def test_a_curve_that_levels_off_is_a_learning_curve_unless_its_axes_say_otherwise():
    steps = np.arange(60)
    falling = np.exp(-steps / 8)
    assert earned({"1.png": silent_curve(falling)}) == {"curves": 1}
    assert earned({"1.png": silent_curve(1 - falling)}) == {"curves": 1}
    timing = drawn("", falling, xlabel="Taille du lot", ylabel="Secondes")
    activations = (np.tanh(steps / 6 - 5), np.maximum(steps - 30, 0))
    files = {f"{n}.png": silent_curve(values) for n, values in enumerate(activations)}
    assert earned(files | {"t.png": saved(timing, "png")}) == {}


def test_a_caption_does_not_make_regions_of_colour_a_learning_curve():
    surface = titled_plots()[0]
    surface.axes[0].set_title("")
    surface.axes[0].scatter(*np.random.default_rng(0).uniform(-1, 1, (2, 40)), c="black")
    files = {"r.md": "![Result, with a loss of 0.01](1.png)", "1.png": saved(surface, "png")}
    assert earned(files) == {"decision": 1}


@pytest.mark.parametrize(
    ("text", "kinds"), [("The boundary parts the classes.", {"decision": 1}), ("Our data.", {})]
)
def test_points_of_two_colours_are_a_decision_surface_if_the_text_says_so(text, kinds):
    figure = drawn("Two classes", ())
    for centre in (-1, 1):
        figure.axes[0].scatter(*np.random.default_rng(0).normal(centre, 0.5, (2, 30)))
    figure.axes[0].axline((0, 0), slope=-1, color="black")
    assert earned({"r.md": f"![](1.png)\n\n{text}", "1.png": saved(figure, "png")}) == kinds


@pytest.mark.parametrize(
    ("first", "second", "compares"),
    [
        ("XOR [2, 2, 1]", "XOR [2, 4, 1]", True),
        ("MLP 2-4-1", "MLP 2-16-1", True),
        ("With 1 layer", "With 3 layers", True),
        ("hidden size = 4", "hidden size = 32", True),
        ("XOR [2, 4, 1]", "Iris [4, 8, 3]", False),
        ("4 neurons, seed 1", "4 neurons, seed 2", False),
        ("Layer 1 neuron 3", "Layer 2 neuron 3", False),
        ("10 20 30", "2 4 6", False),
        ("run 2027-11-12", "run 2027-11-10", False),
    ],
)
def test_like_plots_whose_titles_differ_in_a_size_compare_architectures(first, second, compares):
    files = {"a.svg": saved(drawn(first), "svg"), "b.svg": saved(drawn(second), "svg")}
    assert ("architectures" in earned(files)) == compares


@pytest.mark.parametrize(("measure", "kinds"), [("Accuracy", {"architectures": 1}), ("Hours", {})])
def test_a_chart_of_scores_compares_architectures_if_the_text_says_so(measure, kinds):
    text = "We tried three architectures on the digits.\n\n![](1.svg)"
    assert earned({"r.md": text, "1.svg": saved(drawn("", ylabel=measure), "svg")}) == kinds


def test_a_matrix_with_a_title_and_no_axes_is_known_by_its_title():
    matrix = titled_plots()[2]
    matrix.axes[0].set_axis_off()
    assert earned({"1.png": saved(matrix, "png", bbox_inches="tight")}) == {"weights": 1}


def test_past_the_limit_a_long_run_of_like_pictures_does_not_hide_the_others(monkeypatch):
    monkeypatch.setattr(limits, "PICTURES_READ", 3)
    files = {f"frame_{n}.png": plot(n) for n in range(4)}
    assert judged(files | {"z.png": saved(titled_plots()[2], "png")}).credit["figure_weights"] == 1
