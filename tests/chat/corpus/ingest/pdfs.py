"""Small PDFs, written out by hand."""

SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def lines(*texts, top=720, size=12):
    return f"BT /F {size} Tf 72 {top} Td {size + 2} TL " + " ".join(f"({t}) Tj T*" for t in texts) + " ET "


def pdf(*pages, info="", trailer=""):
    """Each page is given as its drawing commands."""
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["/Type /Catalog /Pages 2 0 R", f"/Type /Pages /Count {len(pages)} /Kids [{kids}]", info]
    objects = [f"<< {body} >>" for body in objects]
    for page in pages:
        own = f"/MediaBox [0 0 612 792] /Resources {font} /Contents {len(objects) + 2} 0 R"
        objects += [
            f"<< /Type /Page /Parent 2 0 R {own} >>",
            f"<< /Length {len(page)} >>\nstream\n{page}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Info 3 0 R {trailer} >>\n%%EOF".encode("latin-1")
