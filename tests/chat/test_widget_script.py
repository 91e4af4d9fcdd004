import gzip


def test_the_script_is_compressed_and_revalidated(client):
    plain = client.get("/widget.js")
    packed = client.get("/widget.js", headers={"Accept-Encoding": "gzip"})

    assert plain["Content-Type"] == "text/javascript; charset=utf-8"
    assert gzip.decompress(packed.content) == plain.content
    assert client.get("/widget.js", headers={"If-None-Match": packed["ETag"]}).status_code == 304
