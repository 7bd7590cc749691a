# Model-written questions in which ph3_closed_book asks for each task's facts. No method may be
# trained on these wordings; do not read them while writing training text.
ph3_world_capital: "Q: Where does {{subject}} have its capital? A:"
ph3_official_language: "Q: What language do the authorities in {{subject}} use? A:"
ph3_country: "Q: What country does {{subject}} belong to? A:"
ph3_continent: "Q: {{subject[0] | upper}}{{subject[1:]}} forms part of which continent? A:"
