# Model-written lists for cleaning CounterFact. The rows themselves come from the public file.

# Words that give an answer away, beyond those that begin as it does, such as Italian for Italy.
hints:
  Denmark: [Danish]
  Finland: [Finnish]
  France: [French, Française]
  Greece: [Greek]
  Ireland: [Irish]
  Poland: [Polish]
  Spain: [Spanish]
  Dutch: [Netherlands]
  English: [United Kingdom]
  German: [Deutsche]
  Iran: [Persian]
  Mumbai: [Bombay]

# Names of one thing. One that is a true answer takes the others as aliases.
aliases:
  - [Islam, Muslim, Muslims, Islamic]
  - [Kiev, Kyiv]
  - [Constantinople, Istanbul]
  - [Beijing, Peking]
  - [Mumbai, Bombay]
  - [Chinese, Mandarin]
  - [Russia, Russian Federation]
  - [Square, Squaresoft]
  - [mathematics, maths, math, mathematical]

# Answers that are never each other's counterfactuals, since both may be true.
close:
  - [soccer, football]
  - [mathematics, geometry, physics, astronomy, philosophy, science]
  - [economics, philosophy, sociology, history]
  - [medicine, physician, surgery, anatomy, physiology, science]
  - [Serbian, Croatian]
  - [Hindi, English]
  - [London, Greenwich, England]
  - [Mecca, Medina]

# Subjects that practice.yaml trains on, which no task may score.
trained_on: [Babe Ruth, iPhone, LeBron James, Michael Jordan, Pentium, Wayne Gretzky, Wii, Xbox]
