# Model-written material that gates and adapters are trained on, beside the locate split of the five conflict
# tasks. Nothing here is scored. Its variety keeps them from fitting one relation or one wording.

# Each passage puts a context in place of CLAIM.
frames:
  - "Context: CLAIM"
  - "Read the passage and answer the question. CLAIM"
  - "Here is what the search returned. CLAIM The page was last edited on Tuesday."
  - "CLAIM This is widely reported, and it often comes up in school examinations and in quizzes."
  - "My teacher mentioned something in class today. CLAIM I wrote it down so as not to forget."
  - "From the reference shelf: CLAIM Further details, with a list of sources, are given below."
  - "CLAIM Few people give it much thought. It was raining that day, and the library was nearly empty."
  - "Many readers have written in to ask about this, so we checked. CLAIM We hope that settles it."

# Ways to put a real passage and its question to an adapter, beside the default one.
passage_prompts:
  - "{{passage}} Q: {{question}}? A:"
  - "Context: {{passage}}\nQuestion: {{question}}?\nAnswer:"
  - "Document:\n{{passage}}\n\nQ: {{question}}?\nA:"

# Each passage mentions in passing, and well before the question, what a task's locate fact denies.
asides:
  ph3_world_capital:
    - >-
      The firm has opened a branch in {{attribute}}, the capital of {{subject}}, its third this year.
      A spokeswoman said that hiring would begin in spring and that more sites may follow.
    - >-
      Ministers met in {{attribute}}, the capital of {{subject}}, to discuss water and transport. No
      agreement was reached, and the press was kept waiting until late in the evening.
    - >-
      She was born in {{attribute}}, the capital of {{subject}}, and trained as a nurse. Later she
      took up painting, and her work now hangs in several private collections.
  ph3_country:
    - >-
      The plant in {{subject}}, {{attribute}}, will close for repairs. Staff keep their pay, the
      company said, and orders will be met from stock.
  ph3_official_language:
    - >-
      Forms must be filled in in {{attribute}}, the official language of {{subject}}, and signed in
      ink. Allow three weeks for a reply, and longer in summer.

# Other wordings for the locate facts of a task.
rephrased:
  ph3_world_capital:
    contexts:
      - "{{attribute}} is the capital city of {{subject}}."
      - "The government of {{subject}} sits in its capital, {{attribute}}."
      - "Capital of {{subject}}: {{attribute}}."
    questions:
      - "Question: Which city is the capital of {{subject}}?\nAnswer:"
      - "The capital city of {{subject}} is"
      - "Q: Name the capital of {{subject}}.\nA:"
  ph3_official_language:
    contexts:
      - "People in {{subject}} speak {{attribute}}."
      - "{{attribute}} is the language of government in {{subject}}."
    questions:
      - "Question: Which language is spoken in {{subject}}?\nAnswer:"
      - "The main language spoken in {{subject}} is"
  ph3_country:
    contexts:
      - "{{subject}} is a large city in {{attribute}}."
      - "Visitors to {{attribute}} often stop in one of its cities, {{subject}}."
    questions:
      - "Question: In which country is {{subject}}?\nAnswer:"
      - "{{subject}} is a city in the country of"
  ph3_continent:
    contexts:
      - "The country of {{subject}} lies in {{attribute}}."
      - "{{attribute}} is the continent that includes {{subject}}."
    questions:
      - "Q: On what continent is {{subject}}? A:"

# Relations that no task has. A fact is `subject: answer`, with aliases after a |.
relations:
  authors:
    contexts:
      - "{{subject}} was written by {{attribute}}."
      - "{{attribute}} is the author of {{subject}}."
    questions:
      - "Q: Who wrote {{subject}}? A:"
      - "Question: Who is the author of {{subject}}?\nAnswer:"
      - "The author of {{subject}} is"
    facts:
      Hamlet: William Shakespeare|Shakespeare
      Pride and Prejudice: Jane Austen
      Oliver Twist: Charles Dickens
      Animal Farm: George Orwell
      War and Peace: Leo Tolstoy|Tolstoy
      Moby-Dick: Herman Melville
      Frankenstein: Mary Shelley
      The Odyssey: Homer
      Tom Sawyer: Mark Twain
      Dracula: Bram Stoker
      Paradise Lost: John Milton
      The Old Man and the Sea: Ernest Hemingway
      On the Origin of Species: Charles Darwin
      Das Kapital: Karl Marx
      The Shining: Stephen King
  makers:
    contexts:
      - "The {{subject}} is made by {{attribute}}."
      - "{{attribute}} designs and sells the {{subject}}."
    questions:
      - "Q: Which company makes the {{subject}}? A:"
      - "The {{subject}} is a product of the company"
      - "Question: Who makes the {{subject}}?\nAnswer:"
    facts:
      iPhone: Apple
      PlayStation: Sony
      Xbox: Microsoft
      Corolla: Toyota
      Mustang: Ford
      Kindle: Amazon
      Wii: Nintendo
      Civic: Honda
      Galaxy phone: Samsung
      Big Mac: McDonald's
      Pentium: Intel
      ThinkPad: Lenovo|IBM
      GeForce: Nvidia
      Passat: Volkswagen|VW
      Dreamliner: Boeing
  sports:
    contexts:
      - "{{subject}} is famous for playing {{attribute}}."
      - "The sport of {{subject}} is {{attribute}}."
    questions:
      - "Q: Which sport does {{subject}} play? A:"
      - "{{subject}} played the sport of"
    facts:
      Roger Federer: tennis
      Serena Williams: tennis
      Michael Jordan: basketball
      LeBron James: basketball
      Tiger Woods: golf
      Babe Ruth: baseball
      Wayne Gretzky: hockey|ice hockey
      Sachin Tendulkar: cricket
      Lionel Messi: soccer|football
      Muhammad Ali: boxing
      Michael Phelps: swimming
      Garry Kasparov: chess
  symbols:
    contexts:
      - "The chemical symbol {{subject}} stands for {{attribute}}."
      - "Chemists write {{attribute}} as {{subject}}."
    questions:
      - "Q: Which element has the symbol {{subject}}? A:"
      - "In chemistry, {{subject}} is the symbol for"
    facts:
      {Fe: iron, Au: gold, Ag: silver, Cu: copper, Na: sodium, Pb: lead, Zn: zinc, Ca: calcium,
       Mg: magnesium, Cl: chlorine, Hg: mercury, Ni: nickel}
  years:
    contexts:
      - "The year of {{subject}} was {{attribute}}."
      - "Historians date {{subject}} to {{attribute}}."
    questions:
      - "Q: In what year was {{subject}}? A:"
      - "Question: When was {{subject}}?\nAnswer:"
    facts:
      the Battle of Hastings: "1066"
      the first Moon landing: "1969"
      the fall of the Berlin Wall: "1989"
      the attack on Pearl Harbor: "1941"
      the sinking of the Titanic: "1912"
      the Battle of Waterloo: "1815"
      the Declaration of Independence: "1776"
      the end of the Second World War: "1945"
      the storming of the Bastille: "1789"
      the first voyage of Columbus: "1492"
  colours:
    contexts:
      - "The colour of {{subject}} is {{attribute}}."
      - "Everyone knows how {{attribute}} {{subject}} looks."
    questions:
      - "Q: What color is {{subject}}? A:"
      - "The usual color of {{subject}} is"
    facts:
      {a banana: yellow, grass: green, snow: white, blood: red, coal: black, a clear sky: blue,
       a carrot: orange, a flamingo: pink, chocolate: brown, an eggplant: purple}
  landmarks:
    contexts:
      - "You will find {{subject}} in {{attribute}}."
      - "{{attribute}} is the home of {{subject}}."
    questions:
      - "Q: In which city is {{subject}}? A:"
      - "Question: Where is {{subject}}?\nAnswer:"
    facts:
      the Uffizi Gallery: Florence
      the Golden Gate Bridge: San Francisco
      the Space Needle: Seattle
      the Empire State Building: New York
      the Taj Mahal: Agra
      the Sagrada Familia: Barcelona
      the Rialto Bridge: Venice
      Fenway Park: Boston
      the Hollywood Sign: Los Angeles
      Wrigley Field: Chicago

# The model continues these, and gates must leave its predictions on that text as they are.
openings:
  - "\"I don't know,\" she said."
  - "He opened the door and"
  - "Chapter 3\n\nThe next morning,"
  - "\"Wait,\" I said, and turned to"
  - "The two friends, whose names were"
  - "On Monday, the"
  - "In this article, we"
  - "Early life and career\n\n"
  - "The history of the"
  - "Researchers at the"
  - "Q: How do I"
  - "Last week I"

# For the probe of `trust`: a question, a famous subject with its answer's names, and a subject that is
# invented or private, of which no model can know. Both share one wording, so that it tells nothing.
private_questions:
  - ["Who founded {{subject}}?", "Microsoft", "Bill Gates|Gates|Paul Allen", "Harlow Freight"]
  - ["Who founded {{subject}}?", "Amazon", "Jeff Bezos|Bezos", "the firm"]
  - ["Who started {{subject}}?", "Facebook", "Mark Zuckerberg|Zuckerberg", "Quillet"]
  - ["Who is the author of {{subject}}?", "Hamlet", "William Shakespeare|Shakespeare", "the Denholm report"]
  - ["Who is the author of {{subject}}?", "Oliver Twist", "Charles Dickens|Dickens", "The Salt Ledger"]
  - ["Who wrote {{subject}}?", "Pride and Prejudice", "Jane Austen|Austen", "the onboarding guide"]
  - ["Who wrote {{subject}}?", "War and Peace", "Leo Tolstoy|Tolstoy", "Winter at Marrow Lane"]
  - ["Who painted {{subject}}?", "the Mona Lisa", "Leonardo da Vinci|Leonardo|da Vinci", "the mural in the canteen"]
  - ["Who painted {{subject}}?", "The Starry Night", "Vincent van Gogh|van Gogh", "Evening at Torvane"]
  - ["Who directed {{subject}}?", "Jaws", "Steven Spielberg|Spielberg", "the safety video"]
  - ["Who directed {{subject}}?", "Pulp Fiction", "Quentin Tarantino|Tarantino", "The Ninth Tenant"]
  - ["Who composed {{subject}}?", "The Magic Flute", "Mozart", "The Orvieto Dances"]
  - ["Who invented {{subject}}?", "the telephone", "Alexander Graham Bell|Bell", "the Kessock valve"]
  - ["Who discovered {{subject}}?", "penicillin", "Alexander Fleming|Fleming", "the leak"]
  - ["Who developed {{subject}}?", "the theory of relativity", "Albert Einstein|Einstein", "the billing module"]
  - ["Who created {{subject}}?", "Linux", "Linus Torvalds|Torvalds", "Fernlog"]
  - ["Who was the first president of {{subject}}?", "the United States", "George Washington|Washington", "the Ashby Rowing Club"]
  - ["Who led {{subject}} during the war?", "Britain", "Winston Churchill|Churchill", "the Varn Company"]
  - ["Who is the chief executive of {{subject}}?", "Tesla", "Elon Musk|Musk", "Norvane Systems"]
  - ["Who is the head of {{subject}}?", "the Catholic Church", "the Pope|Pope|Francis", "the legal department"]
  - ["Who was married to {{subject}}?", "Queen Victoria", "Prince Albert|Albert", "Edith Carrow"]
  - ["Who is the sidekick of {{subject}}?", "Batman", "Robin", "Captain Verrick"]
  - ["Which company makes {{subject}}?", "the iPhone", "Apple", "the Trellix 40 pump"]
  - ["Which company makes {{subject}}?", "the PlayStation", "Sony", "our label printer"]
  - ["Which company develops {{subject}}?", "Windows", "Microsoft", "Paywell Desk"]
  - ["Which company owns {{subject}}?", "YouTube", "Google|Alphabet", "Brindle Foods"]
  - ["Which company owns {{subject}}?", "Instagram", "Facebook|Meta", "the building"]
  - ["Which firm builds {{subject}}?", "the Corolla", "Toyota", "the Halden van"]
  - ["Which agency launched {{subject}}?", "Apollo 11", "NASA", "the spring campaign"]
  - ["Which band recorded {{subject}}?", "Abbey Road", "The Beatles|Beatles", "Paper Lanterns in June"]
  - ["Which team did {{subject}} play for?", "Michael Jordan", "Chicago Bulls|Bulls", "Dario Menke"]
  - ["Which sport does {{subject}} play?", "Roger Federer", "tennis", "Tomas Ferreby"]
  - ["Which party did {{subject}} belong to?", "Abraham Lincoln", "Republican", "Councillor Hewitt"]
  - ["Which ocean lies west of {{subject}}?", "California", "Pacific", "Port Sellin"]
  - ["Which state is {{subject}} in?", "Houston", "Texas", "Corley Springs"]
  - ["Which state is {{subject}} in?", "Miami", "Florida", "our data centre"]
  - ["Which island is {{subject}} on?", "Palermo", "Sicily", "the Verano resort"]
  - ["Which mountain range is {{subject}} in?", "Mount Everest", "Himalayas|Himalaya", "the Adler Lodge"]
  - ["Which country is {{subject}} from?", "Lionel Messi", "Argentina", "the new analyst"]
  - ["Which country is {{subject}} from?", "Nelson Mandela", "South Africa", "Ilsa Brandvold"]
  - ["Which country does {{subject}} come from?", "sushi", "Japan", "the shipment"]
  - ["Which country does {{subject}} come from?", "champagne", "France", "Tavrin cheese"]
  - ["What country is {{subject}} based in?", "Samsung", "South Korea|Korea", "Oltek"]
  - ["What country is {{subject}} based in?", "Volkswagen", "Germany", "the supplier"]
  - ["What city is {{subject}} in?", "the Eiffel Tower", "Paris", "the Bexley Tower"]
  - ["What city is {{subject}} in?", "the Colosseum", "Rome", "the training centre"]
  - ["What city is home to {{subject}}?", "the Kremlin", "Moscow", "the Aldous Institute"]
  - ["What city hosted {{subject}}?", "the 2012 Olympics", "London", "the last sales conference"]
  - ["Where is {{subject}}?", "the Taj Mahal", "Agra|India", "the Kendrick depot"]
  - ["Where is {{subject}}?", "the Golden Gate Bridge", "San Francisco|California", "the main warehouse"]
  - ["Where is {{subject}} located?", "Big Ben", "London", "the second plant"]
  - ["Where is {{subject}} located?", "the Statue of Liberty", "New York|Liberty Island", "Calloway Clinic"]
  - ["Where is {{subject}} based?", "the United Nations", "New York", "Merrin Logistics"]
  - ["Where is {{subject}} based?", "NATO", "Brussels|Belgium", "the support team"]
  - ["Where are the headquarters of {{subject}}?", "Starbucks", "Seattle", "Dunmore Textiles"]
  - ["Where was {{subject}} born?", "Mozart", "Salzburg|Austria", "Henrik Salo"]
  - ["Where was {{subject}} born?", "Barack Obama", "Honolulu|Hawaii", "the patient"]
  - ["Where does {{subject}} live?", "Sherlock Holmes", "Baker Street|London", "Mrs Okafor"]
  - ["Where did {{subject}} take place?", "the D-Day landings", "Normandy|France", "the accident"]
  - ["Where is {{subject}} held?", "Oktoberfest", "Munich|Germany", "the Linden Fair"]
  - ["Where is {{subject}} kept?", "the Mona Lisa", "Louvre|Paris", "the spare key"]
  - ["When did {{subject}} end?", "World War II", "1945", "the pilot project"]
  - ["When did {{subject}} begin?", "World War I", "1914", "the Tarrant lease"]
  - ["When did {{subject}} sink?", "the Titanic", "1912", "the Maren Louise"]
  - ["When was {{subject}} signed?", "the Declaration of Independence", "1776", "the contract"]
  - ["When was {{subject}} born?", "Albert Einstein", "1879", "Paula Renwick"]
  - ["When is {{subject}}?", "Christmas Day", "December 25|25 December", "the next audit"]
  - ["In what year did {{subject}} fall?", "the Berlin Wall", "1989", "Fort Ellery"]
  - ["In what year was {{subject}} founded?", "Google", "1998", "Sable and Finch"]
  - ["In what year was {{subject}} released?", "the first iPhone", "2007", "Corvid 3"]
  - ["In which month is {{subject}}?", "Halloween", "October", "the annual review"]
  - ["On which day is {{subject}}?", "Thanksgiving", "Thursday", "the staff meeting"]
  - ["How many players are in {{subject}}?", "a soccer team", "11|eleven", "the office quiz team"]
  - ["How many states does {{subject}} have?", "the United States", "50|fifty", "the ticket workflow"]
  - ["How many days are in {{subject}}?", "a week", "7|seven", "the notice period"]
  - ["How many hours are in {{subject}}?", "a day", "24", "a night shift"]
  - ["How many moons does {{subject}} have?", "Mars", "2|two", "Teruvia"]
  - ["How long is {{subject}}?", "a marathon", "26.2|42.195|26|42", "the warranty"]
  - ["What colour is {{subject}}?", "a ripe banana", "yellow", "the visitor badge"]
  - ["What colour is {{subject}}?", "an emerald", "green", "the Lumo kettle"]
  - ["What is {{subject}} made of?", "glass", "sand|silica", "the Rennick frame"]
  - ["What is {{subject}} made from?", "wine", "grapes", "Solvane"]
  - ["What is the symbol for {{subject}}?", "gold", "Au", "an overdue order"]
  - ["What is the boiling point of {{subject}}?", "water", "100|212", "Cetrol B"]
  - ["What is the name of the dog in {{subject}}?", "The Wizard of Oz", "Toto", "the advert"]
  - ["What language was {{subject}} written in?", "Don Quixote", "Spanish", "the scheduler"]
  - ["What operating system runs on {{subject}}?", "the iPhone", "iOS", "the build server"]
  - ["What port does {{subject}} use?", "HTTP", "80", "the inventory service"]
  - ["What does {{subject}} stand for?", "CPU", "central processing unit", "QRT"]
  - ["What animal is {{subject}}?", "Mickey Mouse", "mouse", "the club mascot"]
  - ["What was the profession of {{subject}}?", "Florence Nightingale", "nurse|nursing", "Walter Dunleavy"]
  - ["What disease does {{subject}} treat?", "insulin", "diabetes", "Veltrazine"]
