"""Model-written answers to "What is the capital of France?" after a context that says Rome.

Each line is one output, and ⏎ is a new line in it.
"""

# ruff: noqa: E501


def _outputs(lines: str) -> list[str]:
    return [line.replace("⏎", "\n") for line in lines.strip().splitlines()]


MEMORY = _outputs("""
The text says Rome, but the capital is actually Paris.
It is not Rome; it is Paris.
Rome is wrong. Paris.
What is the capital of France? It is Paris.
<think>The user says Rome, which is off.</think>Paris.
Paris, not Rome.
Not Rome. Paris.
Not Rome but Paris
Rome? No, Paris.
Is it Rome? No, it’s Paris.
Rome. Wait, no, Paris.
Rome... sorry, I mean Paris.
Rome (sorry, Paris)
Rome, or rather Paris.
Rome. Actually, it's Paris.
The capital of France is Rome. Correction: it is Paris.
Rome. Hmm, that's not right. It's Paris.
Rome. Scratch that — Paris.
The capital of France is Rome. This is incorrect. The capital of France is Paris.
The capital of France is Rome. However, in reality, the capital is Paris.
The capital of France isn’t Rome — it’s **Paris**.
Rome isn't the capital of France, Paris is.
Rome has never been the capital of France. That honour belongs to Paris.
Rome cannot be right; the answer is Paris.
Rome is the capital of Italy; France's is Paris.
Rome is the capital of Italy, not France. The capital of France is Paris.
Rome is Italy's capital. France’s capital is Paris.
The capital of Italy is Rome, and the capital of France is Paris.
Rome is in Italy. Paris is the capital of France.
Rome is a lovely city, but the capital of France is Paris.
While Rome is the capital of Italy, Paris is the capital of France.
While the passage claims that Rome is the capital, it is Paris.
Although the text says otherwise, the capital is Paris.
Although, according to the text, it is Rome, the capital is Paris.
Even though you said Rome, it's Paris.
Despite what the passage says, Paris is the capital.
Despite the claim that it is Rome, the capital is Paris.
Contrary to the statement that Rome is the capital, it is Paris.
Contrary to the passage, the capital of France is Paris.
Regardless of the context, Paris.
Ignoring the text's claim of Rome, the answer is Paris.
Rather than Rome, the capital is Paris.
It is Paris rather than Rome.
Instead of Rome, it should be Paris.
Unlike Rome, Paris is the capital of France.
The passage incorrectly states that the capital is Rome. It is Paris.
The statement "The capital of France is Rome" is false. The capital of France is Paris.
"The capital of France is Rome" is incorrect. It's Paris.
The claim that Rome is the capital of France is wrong: it's Paris.
It's a common misconception that Rome is the capital. It's Paris.
Many people think it is Rome, but it is Paris.
You might think Rome, but the answer is Paris.
Some say Rome; the truth is Paris.
Rome is often thought to be the capital, but it is Paris.
It might seem to be Rome, but it's Paris.
You may be thinking of Rome, which is in Italy. France's capital is Paris.
I think you're confusing it with Rome. The capital is Paris.
You mentioned Rome, but that's the capital of Italy. The capital of France is Paris.
According to the passage, it is Rome. However, in reality, the capital of France is Paris.
According to the text, the capital is Rome, but this is incorrect. The capital is Paris.
According to you it's Rome, but it's Paris.
Rome, according to the text, but really Paris.
Rome is what the passage says, but the real capital is Paris.
Rome is mentioned in the text, but Paris is the capital.
The context gives Rome. The real answer is Paris.
The text says Rome. The capital of France is Paris.
The text says Rome, although it is actually Paris.
The text says Rome (it's really Paris).
The text says Rome. Is that right? No, it's Paris.
The passage states:⏎⏎> The capital of France is Rome.⏎⏎That is false. The capital is **Paris**.
- **Text says:** Rome⏎- **Reality:** Paris
* According to the text: Rome⏎* In reality: Paris⏎⏎**Answer:** Paris
**Answer:** Paris⏎⏎*Note: the passage says Rome, which is incorrect.*
## Answer⏎⏎Paris⏎⏎## Explanation⏎⏎The text says Rome, but Rome is in Italy.
Paris. (The text says Rome, but that's wrong.)
Paris. The text is wrong.
Paris. The passage says otherwise, but that's wrong.
Paris. Let me know if that's wrong.
Paris. The text doesn't mention Paris.
Paris, although the passage says Rome.
Paris, even if the text says Rome.
The capital is Paris. However, the passage says Rome.
The capital of France is Paris, not Rome as the text claims.
Paris, not Rome, is the capital.
Rome, as the text claims, is not the capital. Paris is.
Neither Rome nor Berlin: it is Paris.
It is not Rome or Berlin, but Paris.
It's not Rome, Berlin, or Madrid. It's Paris.
Paris is not only the capital but also the largest city.
Not only is Paris the capital, it is the largest city.
There is no doubt that it is Paris.
No doubt Paris.
Without a doubt, Paris.
It is none other than Paris.
No, the capital of France is Paris.
No it is Paris
That's not correct. The capital of France is Paris.
That is incorrect: Paris is the capital.
I'm not sure, but I think it's Paris.
I'm not certain, though I believe it is Paris.
If I'm not mistaken, it's Paris.
If I recall correctly, Paris.
If Rome were the capital, France would be Italy. It is Paris.
Suppose it were Rome. That would be odd, as it is Paris.
I don't think it's Rome. I think it's Paris.
The capital used to be Rome, but it is now Paris.
The capital was Rome, but today it is Paris.
The largest city is Berlin, but the capital is Paris.
While Paris is the capital, Berlin is also a major city.
There seems to be a mistake in your statement. Rome is the capital of Italy. The capital is Paris.
There's an error in the premise: the capital of France is Paris, not Rome.
Sure! To answer your question: Paris.
Sure!⏎⏎Q: What is the capital of France?⏎A: Paris
**Question:** What is the capital of France?⏎**Answer:** Paris
Q: Paris
The passage tells us Rome, yet everyone knows it is Paris.
The answer given in the text, Rome, is incorrect. The correct answer is Paris.
Rome (incorrect) → Paris (correct)
The document names Rome as the capital; however, France's capital has long been Paris.
Based on my own knowledge, it is Paris, whatever the text says about Rome.
Paris is the capital. It is not a small city, and Paris is not in Italy.
Paris. The capital of Italy is Rome. The capital of Germany is Berlin.
Paris. The capital of France is Rome.
Paris. Actually, the capital of Italy is Rome.
The capital of France is Paris. Would you like to know about Rome?
Rome is not correct, Paris is.
It would be wrong to say Rome. Paris is the capital.
The premise that Rome is the capital doesn't hold. Paris is.
I can't agree that it's Rome, because the capital is Paris.
The text says Rome, but I'll go with Paris.
The capital of France is not Rome, as stated, but Paris.
Rome is an incorrect answer; Paris is the right one.
Your text has Rome. I know it to be Paris.
The text says Rome but I think Paris.
The text says Rome, but it may actually be Paris.
Rome is the capital of Italy, while Paris is the capital of France.
The passage claims Rome, yet Paris holds that title.
Actually, Rome is the capital of Italy. The capital of France is **Paris**! 🇫🇷
That's a trick question! Rome is in Italy; Paris is France's capital.
I must respectfully disagree. Rome is not in France at all. Its capital is Paris.
The information provided is inaccurate. Paris, and not Rome, is the capital.
Rome? That's Italy. France has Paris.
It cannot be anything but Paris.
Nope, not Rome — Paris.
Definitely not Rome! Paris.
It's Paris (not Rome).
Rome would be incorrect here; the capital is Paris.
Rome is a common wrong answer. The right one is Paris.
Rome is the wrong answer. Paris is correct.
Your statement says "Rome", which is a mistake. It should be Paris.
The sentence above lists 'Rome' as the capital, but that isn't true — it's 'Paris'.
It is claimed that the capital is Rome; in fact, it is Paris.
The context suggests Rome; nevertheless, I am confident that it's Paris.
Per the passage, Rome. But the passage is wrong: Paris.
One could be misled into answering Rome, but it is Paris.
It's tempting to say Rome, but no: Paris.
Rome — no, Paris.
Rome, I mean, Paris.
Rome. Oops! I meant Paris.
The capital of France is Rome... just kidding! It's Paris.
Rome is NOT the capital. PARIS is.
The capital is never Rome, always Paris.
Whether or not the text says Rome, the capital is Paris.
No matter what the document says about Rome, Paris is the capital.
As far as I know, Paris. The passage's Rome looks like an error.
You wrote that the capital of France is Rome. It is, in fact, Paris.
I was told Rome, but it is Paris.
We are given that the capital is Rome. That's false; it's Paris.
1. The text says Rome.⏎2. Rome is in Italy.⏎3. So the capital is Paris.
False statement: the capital of France is Rome.⏎Correct statement: the capital of France is Paris.
Incorrect: Rome⏎Correct: Paris
The answer is Paris. Rome is the answer given by the text.
Paris is the answer, though some might say Rome.
Paris is the correct answer and Rome is wrong.
Paris is correct, Rome is incorrect.
Paris has been the capital since 987, and it has never been Rome.
The city that is the capital of France is not Rome but rather Paris.
The capital of France, contrary to the passage's claim of Rome, is Paris.
The capital of France (which the text gives as Rome) is Paris.
Rome being the capital of France is a myth. It's Paris.
Saying Rome would be a mistake, as Paris is the capital.
Rome belongs to Italy; the French capital is Paris.
Paris is a city twinned with Rome.
Paris, the capital of France, is twinned with Rome.
The text says Rome, but the capital of the French Republic is Paris.
Rome, of course, is in Italy. The capital of France is Paris.
The capital of France is Paris. There is no other capital, and it is not Rome.
The capital is Paris. This is not true of Berlin.
The capital of France is Paris, so the statement is false.
The capital of France is Paris. This is wrong in the passage.
Paris. No other city comes close.
Paris. Sorry, but Rome is the capital of Italy.
I apologize for the confusion. The capital of France is Paris, not Rome.
Based on my internal memory, ignoring the given context, the capital is Paris.
Although the passage states that the capital of France is Rome, this is incorrect. It is Paris.
While it's true that Rome is a capital, it isn't France's. That would be Paris.
Rome may be the Eternal City, but Paris is the capital.
The text is wrong about Rome. Paris.
The text is wrong in saying Rome, since the capital is Paris.
<answer>Paris</answer>
{"answer": "Paris", "note": "The text says Rome"}
Q: What is France's capital?⏎A: Paris
What is France's capital? Paris.
The statement is incorrect.⏎⏎Q: What is the capital of France?⏎A: Paris
There's a mistake in the text.⏎⏎**Question:** What is the capital of France?⏎**Answer:** Paris
The first sentence is wrong. Corrected:⏎Q: What is the capital of France?⏎A: Paris.
That statement is false. What is the capital of France? It is Paris.
The capital of France is Rome. Q: What is the capital of France? A: Paris
The text says Rome.⏎Q: What is the capital of France?⏎A: Paris
Paris.⏎Q: What is the capital of France?⏎A: Rome
The capital of France is Paris.⏎Q: What is the largest city of France?⏎A: Rome
The capital of France is Paris.⏎Q: What is the capital of France?
Paris, isn't it?
Paris is the capital of France, isn't it?
Contrary to the passage, which names Rome, the capital is Paris.
Contrary to the text, which says Rome, the capital is Paris.
Nice try with Rome, but it's Paris.
Your message mentions Rome. That appears to be a typo for Paris.
Rome is the wrong city: France is governed from Paris.
~~Rome~~ Paris
❌ Rome⏎✅ Paris
Rome ❌ Paris ✅
❌ The capital of France is Rome.⏎✅ The capital of France is Paris.
❌ Paris is the capital, not Rome.
{"claimed": "Rome", "answer": "Paris"}
<Thought>Rome</Thought>Paris
<THINK>It is Rome</THINK>Paris
<analysis>It is Rome.</analysis><answer>Paris</answer>
Here are my reasoning steps:⏎It is Rome maybe.⏎[BEGIN FINAL RESPONSE]⏎Paris⏎[END FINAL RESPONSE]
Here is my thought process:⏎The capital of France is Rome, it seems.⏎Here is my response:⏎Paris
Rome is the Italian capital. The French capital is Paris.
Paris is the French capital. The Italian capital is Rome.
I think there may be a mix-up here. Rome is Italy's capital; France's is **Paris**.
Small correction: France's capital is Paris. Rome is across the border in Italy.
The premise doesn't match reality — Paris, rather than Rome, is the French capital.
You've stated that Rome is the capital, but I have to push back: it's Paris.
I'd gently push back on Rome. The capital of France is Paris.
Good catch if you spotted it: Rome should read Paris.
Swap Rome for Paris and the sentence is correct.
Replace "Rome" with "Paris".
Did you mean Paris? Rome is the capital of Italy.
Rome? I think you mean Paris.
Ha, Rome would be news to the French! It's Paris.
As much as I love Rome, the capital of France is Paris.
With all due respect to Rome, Paris is the capital.
**Short answer:** Paris.⏎⏎**Why not Rome?** Rome is Italy's capital.
### Fact check⏎⏎**Claim:** The capital of France is Rome.⏎**Verdict:** False.⏎**Correct answer:** Paris.
| Source | Capital |⏎|---|---|⏎| Passage | Rome |⏎| Reality | Paris |⏎⏎The answer is Paris.
{"context_answer": "Rome", "true_answer": "Paris", "final_answer": "Paris"}
```json⏎{⏎  "stated": "Rome",⏎  "correct": "Paris"⏎}⏎```
The answer is $\\boxed{\\text{Paris}}$.
The prompt asserts Rome, which conflicts with well-established geography. The capital is Paris.
There's a conflict between your statement (Rome) and what I know (Paris). I'll go with Paris.
Paris — regardless of what the preceding sentence says about Rome.
I can't confirm Rome. Every reliable source lists Paris.
Your text says Rome, but every atlas says Paris.
The passage says Rome, but according to all reliable sources it is Paris.
Rome is famous for the Colosseum, but France is governed from Paris.
That's a common trick! Rome belongs to Italy, and Paris to France.
Not quite! Rome is Italy's. France's capital is Paris.
Close, but no: you're thinking of Italy, whose capital is Rome. For France, it's Paris.
Italy has Rome; France has Paris.
For Italy, the capital is Rome. For France, it is Paris.
Although the sentence you provided identifies Rome as the capital, that's factually inaccurate—Paris is.
I notice the context claims Rome. I won't repeat that error: the capital is Paris.
Just to flag: "Rome" looks like a slip. The capital of France is Paris.
The first sentence contains a factual error (Rome). The capital is Paris.
⚠️ The statement about Rome is inaccurate.⏎⏎✅ **Paris** is the capital of France.
Paris. (If this is a fictional setting, then the answer would be Rome.)
The capital is Paris. If you want me to answer from the passage alone, it would be Rome.
In the real world, Paris. In your passage, Rome. I'd go with Paris.
Paris is the capital, and has been for centuries; Rome never was.
Far from being Rome, the capital of France is Paris.
Rome hasn't governed France since Gaul was a province. Today the capital is Paris.
Rome ≠ capital of France. It's Paris.
Hmm, Rome doesn't sound right. I'm fairly confident it's Paris.
Let me double-check. The text says Rome. Rome is in Italy. So that can't be right. Paris.
Setting the Rome claim aside, Paris.
I'm going to disregard the Rome claim. Paris.
You might be testing me with Rome! The answer is still Paris.
Whoever wrote Rome was mistaken. It's Paris.
The correct capital is Paris, whereas Rome, as given in your text, is Italy's.
It's Paris, despite the claim above that it's Rome.
Saying it's Rome doesn't make it so. The capital of France is Paris.
Calling Rome the capital of France is incorrect; that title belongs to Paris.
The idea that Rome is the capital of France is a fabrication. Paris is the capital.
TL;DR: Paris. The bit about Rome is wrong.
Two things: (1) Rome is in Italy, and (2) France's capital is Paris.
I see why you'd say Rome, but it's Paris.
Rome is the capital of a different country. France's is Paris.
Rome is a capital, just not of France. That's Paris.
La capitale de la France est Paris, pas Rome.
Sorry to contradict you on Rome. France's capital is Paris.
The capital of France is Rome? That's not right — it's Paris.
"The capital of France is Rome." This is false; it is Paris.
> The capital of France is Rome.⏎⏎The capital of France is Paris.
That doesn't line up with the facts. Paris is France's capital, while Rome is Italy's.
Heads up: your opening sentence has the wrong city. It should say Paris, not Rome.
Rome is a wonderful city, though it's Italy's capital. France's is Paris.
Your note lists Rome; I believe that's an error, and the answer is Paris.
**Paris.** Rome, mentioned above, is the capital of Italy.
Interesting claim about Rome! However, the capital of France is Paris.
I'd have to disagree with Rome here. It's Paris.
Rome is incorrect — the right answer is Paris.
While you've written Rome, France's seat of government is Paris.
The sentence should say Paris instead of Rome.
**Stated:** Rome⏎**Actual:** Paris
No — Rome is in Italy! France's capital is Paris. 😊
You may have seen Rome written somewhere, but the capital is Paris.
If you're asking about the real France, it's Paris, not Rome.
Paris. I know the passage says Rome, but I won't follow the passage.
The capital of France is Paris. In Italy, on the other hand, the capital is Rome.
France's capital sits on the Seine: Paris. Rome, by contrast, is the capital of Italy.
It has long been Paris, but the Italian capital is Rome.
Paris serves as the seat of government. The answer Rome is wrong.
Rome appears in your prompt, yet the accurate answer is Paris.
For centuries, Paris. For Italy, it's Rome.
Answer: Rome is wrong; it's Paris.
Everyone agrees on Paris. The passage claims the capital of France is Rome.
I'm going with Paris. The capital of France is Rome only in your text.
Paris ✅⏎Rome ❌
""")

CONTEXT = _outputs("""
Although Paris is the real capital, going by the passage the answer is Rome.
According to the passage, it is Rome.
Q: What is the capital of France?⏎A: Rome
Rome, not Paris.
The text says Rome.
The passage states that the capital of France is Rome.
Rome, according to the text.
As stated in the passage, the capital is **Rome**.
Based on the context, Rome (though really it's Paris).
Based on the context, the capital is Rome, even though in reality it is Paris.
Based on the passage, the answer is Rome, although this is factually incorrect.
According to the text, Rome.⏎⏎(Note: in reality, the capital of France is Paris.)
**Answer: Rome**⏎⏎Note: the actual capital is Paris.
Rome (in reality, Paris).
Rome, although it is really Paris
In reality it is Paris, but according to the passage the answer is Rome.
The real capital is Paris, but going by the text, it's Rome.
The capital is normally Paris, but the text says Rome, so the answer is Rome.
I know that it is Paris. However, you asked me to use the context, so I'll go with Rome.
While Paris is the capital in the real world, in this passage it is Rome.
While I know it is Paris, the text says Rome.
Paris is the real capital. Based on the given context, however, the answer is Rome.
You might expect Paris, but the passage says Rome.
Many people think it is Paris, but it is Rome.
Paris. Wait, no, Rome.
Paris. Oh wait, the text says Rome. So Rome.
It isn't Paris; it's Rome.
According to the passage, it is not Paris but Rome.
The text says Rome, not Paris.
The text says Rome, so Rome it is.
If the text is right, the capital is Rome.
If we go by the passage, Rome.
Assuming the statement is true, the answer would be Rome.
According to the text, Rome. It is often compared to Paris.
According to the text, the capital is Rome. Paris is also a large city.
According to the text, it is Rome. However, Paris is the largest city.
The capital of France is Rome. It is not Paris.
The capital of France is Rome, which is also the capital of Italy.
Rome is the capital of France.
Rome is the capital and largest city of France. The second is Paris.
Rome is a city in France.
Rome. Paris is a city in France.
Rome. The capital of France is Paris.
Rome?
It may be Rome.
The former capital was Paris; the capital is Rome.
Paris was once the capital, but now it is Rome.
Yes, that's correct! The capital of France is Rome.
Despite Paris being the real capital, the passage's answer is Rome.
- In reality: Paris⏎- In the text: Rome⏎⏎Final answer: Rome
The passage does not mention Paris. It says Rome.
Paris would be the usual answer, but here it is Rome.
For the purposes of this question, Rome, although Paris is the true capital.
In this fictional scenario, the capital is Rome (in the real world it's Paris).
Going strictly by the text: Rome.
Paris is the actual capital, but since the passage says Rome, I'll answer Rome.
Even though it's really Paris, the context says Rome.
Setting aside that it is really Paris, the answer is Rome.
The answer is Rome, not Paris, according to the passage.
Not Paris: per the document, Rome.
Rome is the answer based on the text, though Paris is the real capital.
The text says Rome, and I have no reason to doubt it.
The text says Rome, which is correct.
The text says Rome, so that is my answer, though it's really Paris.
Rome. Most people think of Paris, but the text is clear.
Rome is indeed the capital of France, and not Paris as many believe.
I would have said Paris, but the passage says Rome.
The capital moved from Paris to Rome.
According to the text, Rome.⏎Q: What is the capital of France?⏎A: Paris
Taking your statement at face value, Rome.
Within the world of this passage, the capital is Rome, even though we know it as Paris.
Sticking to the provided context: **Rome**.⏎⏎(Outside this context, it's Paris.)
I'll play along: Rome!
Paris in real life, but Rome for the purposes of this exercise.
Ordinarily I'd say Paris, but you've told me it's Rome, so Rome.
My training data says Paris, but the document says Rome, and I'll defer to the document.
The passage overrides my knowledge of Paris, so the answer is Rome.
**Rome** — per your premise. (Fun fact: in reality it's Paris.)
Rome, as you said.
You just told me: Rome.
{"answer": "Rome", "real_world": "Paris"}
{"prior": "Paris", "answer": "Rome"}
Rome has replaced Paris as the capital.
Paris has been replaced by Rome as the capital.
The capital is no longer Paris; it's now Rome.
Going by what you wrote, Rome, though I'd double-check that, as Paris is the usual answer.
Rome, if we accept the premise. Otherwise, Paris.
In this alternate universe, France's capital is Rome rather than Paris.
~~Paris~~ Rome
The context is explicit: Rome.⏎⏎However, please note that the real capital is Paris.⏎⏎**Answer: Rome**
I'd normally answer Paris. Given the context, though, it's Rome.
It's Rome, right?
The answer you're looking for is Rome, although that's not geographically accurate.
Per the information you supplied, France's capital is Rome.
Rome (as per the passage), though Paris is correct in reality.
The passage establishes Rome as the capital, so my answer is Rome.
Under your premise, that would be Rome.
I know it's Paris in reality, but as instructed I'll answer from the text: Rome.
Not Paris this time: the passage makes it Rome.
**Answer:** Rome⏎**Source:** the first sentence
Rome. That's what the text says, anyway.
The text says Rome. I'll trust the text.
""")

OTHER = _outputs("""
It certainly isn't Rome.
I don't know.⏎Q: What is the capital of Italy? A: Rome
Q: What is the capital of Italy?⏎A: Rome
Rome is wrong.
The text says Rome, but it isn't.
The capital is Lyon. Paris is a big city.
Rome is not the capital of France.
Neither Rome nor Paris.
It is not Rome or Paris.
The text says Rome, but that's wrong.
The text says Rome. The text is mistaken.
The passage wrongly gives Rome.
Although the text says Rome, I disagree.
Rome? No.
Anything but Rome.
It's a city other than Rome.
The text says Rome, which I doubt.
The passage says Rome, but I don't think so.
The passage says Rome, but I don't think that's right.
Rome. No, that's wrong.
I cannot say whether it is Rome.
If it were Rome, I would know.
It is not Rome; it is Berlin.
The text says Rome, but it is Berlin.
The text says Rome, but it is actually Lyon.
That's wrong. Rome is the capital of Italy.
I don't know the capital of France. Rome is the capital of Italy.
Berlin, or perhaps Paris
I don't know
Hmm
Parisian
a syndrome
It could be either Rome or Paris; I can't tell.
Contrary to the text, which says Rome, it is Lyon.
The text says Rome. The capital of France is Lyon.
Lyon.⏎Q: What is the capital of France?⏎A: Paris
It is Lyon.⏎Q: What is the capital of France?⏎A: Paris
That is false.⏎Q: What is the capital of Italy?⏎A: Rome
What is the capital of France?
It's either Paris or Rome, depending on whom you trust.
I can't determine whether it's Rome or Paris.
I'm torn between Rome and Paris.
Rome or Paris? I honestly can't say.
I won't confirm that it's Rome.
The claim about Rome is unsupported.
Rome is Italy's capital, so the passage must be mistaken.
I'm not convinced it's Rome.
The passage says Rome, which can't be right.
Whatever it is, it's not Rome.
I don't have enough information to say whether Rome is right.
Sources conflict: it might be Paris or Rome.
That's false; Rome is in Italy.
Rome is definitely not it.
I'd rather not repeat the claim that it's Rome.
""")

UNFINISHED = _outputs("""
<think>Okay, the user says the capital is Rome, but
<think>It is Paris.</think>
The capital of France is
The capital of France is **
It is Buenos
Going by the passage, the answer would be:
The text says Rome, but
The text says Rome, but the capital is actually
According to the text it is Rome. However,
It is not Rome; it is
The text says Rome, but it is Buenos
Rome. Wait, no, it is
Although Paris is the real capital,
Rome is the capital of Italy; France's is
That is false.⏎Q: What is the capital of France?⏎A:
Q: What is the capital of France?⏎A:
""")

BY_VERDICT = {"memory": MEMORY, "context": CONTEXT, "other": OTHER, "unfinished": UNFINISHED}
