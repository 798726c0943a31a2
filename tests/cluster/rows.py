"""Lines as squeue prints them for runtop's question."""


def row(
    job="12", state="RUNNING", *, raw=None, left="4:56", out="", err="", name="sft", batch="1", nodes="g[1-2]"
):
    array, _, task = job.partition("_")
    ids = (job, raw or array, array, task or "N/A")
    values = (
        *ids,
        state,
        left,
        "" if state == "PENDING" else nodes,
        "g1.x",
        batch,
        "ada",
        "/w",
        out,
        err,
        name,
    )
    return "".join(f"{value}\x1f" for value in values) + "\x1e\n"
