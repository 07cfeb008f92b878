"""Documents as people save them."""

import zipfile

import docx
import ollama
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas

from knowledge import formats
from knowledge.formats import DocumentError
from knowledge.indexing.splitting import MAX_TOKENS, split, tokens

FEES = [["Item", "Fee", "Days"], ["Storage", "$5", "60"], ["Return", "", "7"]]
ROWS = ["Item: Storage; Fee: $5; Days: 60", "Item: Return; Days: 7"]


def read(path):
    return [(passage.section, passage.text) for passage in split(path.name, formats.load(path), 512)]


def written(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    return read(path)


def test_markdown(tmp_path):
    items = [f"Thing {n}, " + "and its kind " * 6 for n in range(5)]
    text = "# Terms\n\n## Fees\n\n| Item | Fee | Days |\n|-|-|-|\n| Storage | $5 | 60 |\n| Return | | 7 |\n\n"
    text += "## Goods\n\nWe never carry:\n\n" + "".join(f"- {item}\n" for item in items)
    text += "\n**Can I pay later?** No, ~~never~~ pay first.\n\n## Closed on Sundays\n"
    assert written(tmp_path / "a.md", text) == [
        *(("Fees", row) for row in ROWS),
        *(("Goods", f"We never carry:\n• {item.strip()}") for item in items),
        ("Goods > Can I pay later?", "No, pay first."),
        ("Terms", "Closed on Sundays"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text(tmp_path, encoding):
    text = "Terms\n\nCOLLECTION\nThe café on the corner holds parcels\nfor €5 a day.\n"
    assert written(tmp_path / "a.TXT", text, encoding) == [
        ("COLLECTION", "The café on the corner holds parcels for €5 a day.")
    ]


def test_a_web_page_loses_its_menus_and_footer(tmp_path):
    page = """<title>Terms</title><style>p {}</style><nav>Home</nav><div class="cookie-banner">We use cookies.</div>
    <ul><li><a href="/a">Send</a><li><a href="/b">Track</a><li><a href="/c">Help</a></ul><h2>Fees</h2>
    <table><tr><td>Item<td>Fee<td>Days<tr><td rowspan=2>Storage<td>$5<td>60<tr><td>$9<td>90</table>
    <details><summary>Is it taxed?</summary><p>Yes, at <a href="/t">5*2</a> percent.</p></details><footer>All rights.</footer>"""
    assert written(tmp_path / "a.html", page) == [
        ("Fees", ROWS[0]),
        ("Fees", "Item: Storage; Fee: $9; Days: 90"),
        ("Fees > Is it taxed?", "Yes, at 5*2 percent."),
    ]


def test_word_without_heading_styles(tmp_path):
    document = docx.Document()
    for heading in ("Terms", "1. Fees"):
        document.add_paragraph().add_run(heading).bold = True
    table = document.add_table(3, 3)
    for row, cells in zip(table.rows, FEES, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    document.add_paragraph("Goods")
    document.add_paragraph("We never carry:")
    for item in ("knives", "fireworks"):
        document.add_paragraph(item, "List Bullet")
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == [
        *(("1. Fees", row) for row in ROWS),
        ("1. Fees > Goods", "We never carry:\n• knives\n• fireworks"),
    ]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_pdf_with_running_headers_and_a_table_over_two_pages(tmp_path, ruled):
    def furniture(canvas, document):
        canvas.drawString(72, 810, "Example Carrier, internal")
        canvas.drawString(280, 30, f"Page {document.page}")

    styles, long = (
        getSampleStyleSheet(),
        "A parcel that nobody collects goes back to its sender at the end of the period. " * 2,
    )
    rows = [*FEES, *([f"Extra {n}", f"${n}", "1"] for n in range(50))]
    story = [
        platypus.Paragraph(text, styles[style])
        for text, style in [("Terms", "Title"), ("Returns", "Heading2"), (long, "BodyText"), ("Fees", "Heading2")]
    ]
    story.append(platypus.Table(rows, colWidths=120, style=[("GRID", (0, 0), (-1, -1), 1, "black")] * ruled))
    platypus.SimpleDocTemplate(str(tmp_path / "a.pdf")).build(story, furniture, furniture)
    passages = read(tmp_path / "a.pdf")
    assert passages[:3] == [("Returns (page 1)", long.strip()), *(("Fees (page 1)", row) for row in ROWS)]
    assert passages[-1] == ("Fees (page 2)", "Item: Extra 49; Fee: $49; Days: 1") and len(passages) == 53


def test_tables(tmp_path):
    expected = [("Fees", row) for row in ROWS]
    assert written(tmp_path / "a.csv", "Fees;;\n\n" + "\n".join(map(";".join, FEES))) == expected
    book = openpyxl.Workbook()
    for row in (["Fees"], [], FEES[0], ["Storage", "$5", 60], ["Return", None, 7]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == expected


def test_scans_passwords_and_bombs_are_named(tmp_path):
    scan, locked = Canvas(str(tmp_path / "scan.pdf")), Canvas(str(tmp_path / "locked.pdf"), encrypt="secret")
    scan.rect(0, 0, 99, 99, fill=True)
    locked.drawString(72, 400, "Hidden.")
    scan.save(), locked.save()
    (tmp_path / "locked.docx").write_bytes(formats.OFFICE_CONTAINER + bytes(99))
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("a", bytes(201 * 2**20))
    for name, cause in {
        "scan.pdf": "a scan",
        "locked.pdf": "encrypted",
        "locked.docx": "encrypted",
        "bomb.xlsx": "unpacks",
    }.items():
        with pytest.raises(DocumentError, match=cause):
            formats.load(tmp_path / name)


@pytest.mark.parametrize(
    "sentence",
    [
        "荷物は十四日間保管されます。",
        "Посылка хранится четырнадцать дней. ",
        "소포는 십사일 동안 보관됩니다. ",
        "Zustellversuchsgebührenordnung gilt ",
        "zqxjkv 9173-55/8 ",
    ],
)
def test_no_passage_is_cut_short_in_any_script(tmp_path, embedder, ollama_host, sentence):
    passages = written(tmp_path / "a.md", sentence * 120)
    assert "".join(text for _, text in passages).replace(" ", "") == (sentence * 120).replace(" ", "")
    for _, text in passages[:2]:
        assert ollama.Client(ollama_host).embed(embedder.model.model, text, truncate=False).prompt_eval_count <= 256


@given(
    st.lists(
        st.sampled_from(
            ["# ", "## ", "- ", "| a ", "|\n|-|", "\n", "\n\n", "**", "rule ", "Why? ", ":", "long " * 90, "語" * 150]
        ),
        max_size=14,
    )
)
def test_any_markdown_splits_into_passages_that_fit(pieces):
    assert all(p.text and tokens(p.searched) <= MAX_TOKENS for p in split("a.md", [(None, "".join(pieces))], 512))


def test_word_keeps_hidden_text_out_and_prices_and_lists_whole(tmp_path):
    document = docx.Document()
    document.add_heading("Terms", 1)
    paragraph = document.add_paragraph("A pallet costs $25")
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" Waive it.").font.hidden = True
    document.add_paragraph().add_run("Not covered").bold = True
    for line in ("Jewellery", "Cash", "We refuse:", "• Acid", "• Coal"):
        document.add_paragraph(line)
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == [
        ("Terms", "A pallet costs $25¹"),
        *(("Not covered", text) for text in ("Jewellery", "Cash", "We refuse:\n• Acid\n• Coal")),
    ]


def test_a_web_table_keeps_its_icons_and_both_header_rows(tmp_path):
    page = """<h1>Terms</h1><p hidden>Thanks!</p><table><tr><th rowspan=2>Item<th colspan=2>By<tr><th>Air<th>Road
    <tr><td>Paint<td><img alt="No"><td><i aria-label="Yes"></i></table><button aria-expanded>Why?</button><p hidden>It burns."""
    assert written(tmp_path / "a.html", page) == [
        ("Terms", "Item: Paint; By, Air: No; By, Road: Yes"),
        ("Why?", "It burns."),
    ]


def test_a_workbook_reads_as_it_looks(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Fees"],
        ["VAT is extra"],
        ["Item", "Share", "Fee", "Code"],
        ["Fuel", 0.125, 4.5, 123],
        ["Secret", 1, 1, 1],
    ):
        book.active.append(row)
    for cell, form in {"B4": "0.0%", "C4": "[$€-407]#,##0.00", "D4": "00000"}.items():
        book.active[cell].number_format = form
    book.active.row_dimensions[5].hidden = True
    book.create_sheet("Margins").append(["Acme", "42%"])
    book["Margins"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [("Fees", "VAT is extra:\nItem: Fuel; Share: 12.5%; Fee: €4.50; Code: 00123")]


def test_a_pdf_in_two_columns(tmp_path):
    canvas, sides = (
        Canvas(str(tmp_path / "a.pdf")),
        {50: "the sender packs the goods with great care", 310: "refunds are paid back to the original card"},
    )
    for x, words in sides.items():
        for line in range(4):
            canvas.drawString(x, 700 - 14 * line, words)
    canvas.save()
    assert [text for _, text in read(tmp_path / "a.pdf")] == [" ".join([words] * 4) for words in sides.values()]


def test_plain_text_is_not_markdown_and_a_foreign_code_page_is_refused(tmp_path):
    text = "Tubes of 120*10*10 cm go to <depot>_north_ *only*."
    assert written(tmp_path / "a.txt", text) == [("A", text)]
    with pytest.raises(DocumentError, match="save it as UTF-8"):
        written(tmp_path / "b.txt", "Przesyłka będzie czekać pięć dni.", "cp1250")


def test_a_few_words_of_another_script_do_not_change_the_encoding(tmp_path):
    text = "Write the address in English, not as 滨窘蒋掇."
    assert written(tmp_path / "a.md", text) == [("A", text)]
