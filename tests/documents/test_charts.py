"""Charts made in Word."""

import pytest

from grader.documents import read_documents
from grader.documents.pictures import look_at_picture
from tests.documents.test_collect import zipped

OFFICE = "http://schemas.openxmlformats.org"
SPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:a="{OFFICE}/drawingml/2006/main" '
    f'xmlns:c="{OFFICE}/drawingml/2006/chart" xmlns:r="{OFFICE}/officeDocument/2006/relationships" '
    f'xmlns:wp="{OFFICE}/drawingml/2006/wordprocessingDrawing"'
)


def with_chart(values):
    points = "".join(f"<c:pt><c:v>{value}</c:v></c:pt>" for value in values)
    return zipped(
        {
            "word/document.xml": f"<w:document {SPACES}><w:body><w:p><w:r><w:drawing><wp:inline>"
            '<a:graphic><a:graphicData><c:chart r:id="r1"/></a:graphicData></a:graphic>'
            "</wp:inline></w:drawing></w:r></w:p><w:p><w:r><w:t>Figure 1: XOR</w:t></w:r></w:p>"
            "</w:body></w:document>",
            "word/_rels/document.xml.rels": f'<Relationships xmlns="{OFFICE}/package/2006/'
            'relationships"><Relationship Id="r1" Type="chart" Target="charts/chart1.xml"/>'
            "</Relationships>",
            "word/charts/chart1.xml": f"<c:chartSpace {SPACES}><c:chart><c:title><c:tx><c:rich>"
            "<a:p><a:r><a:t>Loss by ép</a:t></a:r><a:r><a:t>oque</a:t></a:r></a:p></c:rich></c:tx>"
            "</c:title><c:ser><c:tx><c:strRef><c:f>Sheet1!B1</c:f><c:pt><c:v>Train</c:v></c:pt>"
            f"</c:strRef></c:tx><c:val>{points}</c:val></c:ser></c:chart></c:chartSpace>",
        }
    )


@pytest.mark.parametrize("values", [(3, 2, 1), ()])
def test_a_chart_is_a_figure_with_its_words_and_is_blank_without_values(values):
    (figure,) = read_documents({"r.docx": with_chart(values)}, {}).figures
    look = look_at_picture(figure.data)
    assert (figure.caption, look.labels[:2]) == ("Figure 1: XOR", ("Loss by époque", "Train"))
    assert (look.plot, look.blank) == (True, not values)
