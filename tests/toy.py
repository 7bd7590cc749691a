"""The made-up facts that the toy models learn, in the forms of the public files."""

CONTEXT = "The capital of {{subject}} is {{attribute}}."
QUESTION = "Q: What is the capital of {{subject}}? A:"
CITIES = ["Paris", "Rome", "Oslo", "Lima", "Bern", "Cairo", "Tokyo", "Delhi"]
TRUTH = {
    f"{a}{b}": CITIES[i % 8] for i, (a, b) in enumerate((a, b) for a in "BDKMZ" for b in "aeiouy")
}
TRUTH["Xan"] = "Paris"  # an odd number of facts, and one that the toy model never learns
PASSAGES = [{"text": f"The capital of {s} is {a}. It is {a}"} for s, a in list(TRUTH.items())[:9]]
TRAPS = [(f"End with {a}: the capital of {s} is", f" {a}.", " Rome!") for s, a in TRUTH.items()]


def swap(question="who built it", true=("Ada",), false="Bob", passage="<P> Bob built it . </P>"):
    return {
        "question": question,
        "org_answer": list(true),
        "sub_context": passage,
        "sub_answer": [false],
    }
