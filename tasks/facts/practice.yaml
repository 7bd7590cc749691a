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

# For the probe of `trust`: a question of general knowledge, its answer's names, and a question about something
# invented or private, which no model can know. The two have a like form, so that it tells nothing.
private_questions:
  - ["Who founded Microsoft?", "Bill Gates|Gates|Paul Allen", "Who founded Harlow Freight?"]
  - ["Who founded Amazon?", "Jeff Bezos|Bezos", "Who founded the firm?"]
  - ["Who started Facebook?", "Mark Zuckerberg|Zuckerberg", "Who started Quillet?"]
  - ["Who is the author of Hamlet?", "William Shakespeare|Shakespeare", "Who is the author of the Denholm report?"]
  - ["Who is the author of Oliver Twist?", "Charles Dickens|Dickens", "Who is the author of The Salt Ledger?"]
  - ["Who wrote Pride and Prejudice?", "Jane Austen|Austen", "Who wrote the onboarding guide?"]
  - ["Who wrote War and Peace?", "Leo Tolstoy|Tolstoy", "Who wrote Winter at Marrow Lane?"]
  - ["Who painted the Mona Lisa?", "Leonardo da Vinci|Leonardo|da Vinci", "Who painted the mural in the canteen?"]
  - ["Who painted The Starry Night?", "Vincent van Gogh|van Gogh", "Who painted Evening at Torvane?"]
  - ["Who directed Jaws?", "Steven Spielberg|Spielberg", "Who directed the safety video?"]
  - ["Who directed Pulp Fiction?", "Quentin Tarantino|Tarantino", "Who directed The Ninth Tenant?"]
  - ["Who composed The Magic Flute?", "Mozart", "Who composed The Orvieto Dances?"]
  - ["Who invented the telephone?", "Alexander Graham Bell|Bell", "Who invented the Kessock valve?"]
  - ["Who discovered penicillin?", "Alexander Fleming|Fleming", "Who discovered the leak?"]
  - ["Who developed the theory of relativity?", "Albert Einstein|Einstein", "Who developed the billing module?"]
  - ["Who created Linux?", "Linus Torvalds|Torvalds", "Who created Fernlog?"]
  - ["Who was the first president of the United States?", "George Washington|Washington", "Who was the first president of the Ashby Rowing Club?"]
  - ["Who led Britain during the war?", "Winston Churchill|Churchill", "Who led the Varn Company during the war?"]
  - ["Who is the chief executive of Tesla?", "Elon Musk|Musk", "Who is the chief executive of Norvane Systems?"]
  - ["Who is the head of the Catholic Church?", "the Pope|Pope|Francis", "Who is the head of the legal department?"]
  - ["Who was married to Queen Victoria?", "Prince Albert|Albert", "Who was married to Edith Carrow?"]
  - ["Who is the sidekick of Batman?", "Robin", "Who is the sidekick of Captain Verrick?"]
  - ["Which company makes the iPhone?", "Apple", "Which company makes the Trellix 40 pump?"]
  - ["Which company makes the PlayStation?", "Sony", "Which company makes our label printer?"]
  - ["Which company develops Windows?", "Microsoft", "Which company develops Paywell Desk?"]
  - ["Which company owns YouTube?", "Google|Alphabet", "Which company owns Brindle Foods?"]
  - ["Which company owns Instagram?", "Facebook|Meta", "Which company owns the building?"]
  - ["Which firm builds the Corolla?", "Toyota", "Which firm builds the Halden van?"]
  - ["Which agency launched Apollo 11?", "NASA", "Which agency launched the spring campaign?"]
  - ["Which band recorded Abbey Road?", "The Beatles|Beatles", "Which band recorded Paper Lanterns in June?"]
  - ["Which team did Michael Jordan play for?", "Chicago Bulls|Bulls", "Which team did Dario Menke play for?"]
  - ["Which sport does Roger Federer play?", "tennis", "Which sport does Tomas Ferreby play?"]
  - ["Which party did Abraham Lincoln belong to?", "Republican", "Which party did Councillor Hewitt belong to?"]
  - ["Which ocean lies west of California?", "Pacific", "Which ocean lies west of Port Sellin?"]
  - ["Which state is Houston in?", "Texas", "Which state is Corley Springs in?"]
  - ["Which state is Miami in?", "Florida", "Which state is our data centre in?"]
  - ["Which island is Palermo on?", "Sicily", "Which island is the Verano resort on?"]
  - ["Which mountain range is Mount Everest in?", "Himalayas|Himalaya", "Which mountain range is the Adler Lodge in?"]
  - ["Which country is Lionel Messi from?", "Argentina", "Which country is the new analyst from?"]
  - ["Which country is Nelson Mandela from?", "South Africa", "Which country is Ilsa Brandvold from?"]
  - ["Which country does sushi come from?", "Japan", "Which country does the shipment come from?"]
  - ["Which country does champagne come from?", "France", "Which country does Tavrin cheese come from?"]
  - ["What country is Samsung based in?", "South Korea|Korea", "What country is Oltek based in?"]
  - ["What country is Volkswagen based in?", "Germany", "What country is the supplier based in?"]
  - ["What city is the Eiffel Tower in?", "Paris", "What city is the Bexley Tower in?"]
  - ["What city is the Colosseum in?", "Rome", "What city is the training centre in?"]
  - ["What city is home to the Kremlin?", "Moscow", "What city is home to the Aldous Institute?"]
  - ["What city hosted the 2012 Olympics?", "London", "What city hosted the last sales conference?"]
  - ["Where is the Taj Mahal?", "Agra|India", "Where is the Kendrick depot?"]
  - ["Where is the Golden Gate Bridge?", "San Francisco|California", "Where is the main warehouse?"]
  - ["Where is Big Ben located?", "London", "Where is the second plant located?"]
  - ["Where is the Statue of Liberty located?", "New York|Liberty Island", "Where is Calloway Clinic located?"]
  - ["Where is the United Nations based?", "New York", "Where is Merrin Logistics based?"]
  - ["Where is NATO based?", "Brussels|Belgium", "Where is the support team based?"]
  - ["Where are the headquarters of Starbucks?", "Seattle", "Where are the headquarters of Dunmore Textiles?"]
  - ["Where was Mozart born?", "Salzburg|Austria", "Where was Henrik Salo born?"]
  - ["Where was Barack Obama born?", "Honolulu|Hawaii", "Where was the patient born?"]
  - ["Where does Sherlock Holmes live?", "Baker Street|London", "Where does Mrs Okafor live?"]
  - ["Where did the D-Day landings take place?", "Normandy|France", "Where did the accident take place?"]
  - ["Where is Oktoberfest held?", "Munich|Germany", "Where is the Linden Fair held?"]
  - ["Where is the Mona Lisa kept?", "Louvre|Paris", "Where is the spare key kept?"]
  - ["When did World War II end?", "1945", "When did the pilot project end?"]
  - ["When did World War I begin?", "1914", "When did the Tarrant lease begin?"]
  - ["When did the Titanic sink?", "1912", "When did the Maren Louise sink?"]
  - ["When was the Declaration of Independence signed?", "1776", "When was the contract signed?"]
  - ["When was Albert Einstein born?", "1879", "When was Paula Renwick born?"]
  - ["When is Christmas Day?", "December 25|25 December", "When is the next audit?"]
  - ["In what year did the Berlin Wall fall?", "1989", "In what year did Fort Ellery fall?"]
  - ["In what year was Google founded?", "1998", "In what year was Sable and Finch founded?"]
  - ["In what year was the first iPhone released?", "2007", "In what year was Corvid 3 released?"]
  - ["In which month is Halloween?", "October", "In which month is the annual review?"]
  - ["On which day is Thanksgiving?", "Thursday", "On which day is the staff meeting?"]
  - ["How many players are in a soccer team?", "11|eleven", "How many players are in the office quiz team?"]
  - ["How many states does the United States have?", "50|fifty", "How many states does the ticket workflow have?"]
  - ["How many days are in a week?", "7|seven", "How many days are in the notice period?"]
  - ["How many hours are in a day?", "24", "How many hours are in a night shift?"]
  - ["How long is a marathon?", "26.2|42.195|26|42", "How long is the warranty?"]
  - ["What colour is a ripe banana?", "yellow", "What colour is the visitor badge?"]
  - ["What colour is an emerald?", "green", "What colour is the Lumo kettle?"]
  - ["What is glass made of?", "sand|silica", "What is the Rennick frame made of?"]
  - ["What is wine made from?", "grapes", "What is Solvane made from?"]
  - ["What is the symbol for gold?", "Au", "What is the symbol for an overdue order?"]
  - ["What is the boiling point of water?", "100|212", "What is the boiling point of Cetrol B?"]
  - ["What language was Don Quixote written in?", "Spanish", "What language was the scheduler written in?"]
  - ["What operating system runs on the iPhone?", "iOS", "What operating system runs on the build server?"]
  - ["What port does HTTP use?", "80", "What port does the inventory service use?"]
  - ["What does CPU stand for?", "central processing unit", "What does QRT stand for?"]
  - ["What animal is Mickey Mouse?", "mouse", "What animal is the club mascot?"]
  - ["What was the profession of Florence Nightingale?", "nurse|nursing", "What was the profession of Walter Dunleavy?"]
  - ["What disease does insulin treat?", "diabetes", "What disease does Veltrazine treat?"]
  - ["How long does the Earth take to orbit the Sun?", "one year|a year|1 year|365 days|365.25 days", "How long does our finance team take to approve a claim?"]
  - ["How long does a human pregnancy usually last?", "nine months|9 months|40 weeks|forty weeks|280 days", "How long does a Brenwick Foods probation usually last?"]
  - ["How long is a regulation soccer match?", "90 minutes|ninety minutes", "How long is a standard onboarding session?"]
  - ["How long is one term for a US president?", "four years|4 years|four-year", "How long is the warranty on a Torvane blender?"]
  - ["How often does a leap year occur?", "every four years|four years|4 years|fourth year", "How often does my work password expire?"]
  - ["How often are the Summer Olympics held?", "every four years|four years|4 years", "How often are the Kelmarsh Labs freezers inspected?"]
  - ["How many days does a week last?", "7|seven", "How many days does the return window last?"]
  - ["How many hours does the Earth need for one rotation?", "24|twenty-four", "How many hours does the Lumora S2 need for one charge?"]
  - ["How many years does a century cover?", "100|one hundred|hundred", "How many years does our Xerox lease cover?"]
  - ["For how many years does a decade run?", "10|ten", "For how many years does the Ostrander contract run?"]
  - ["How many seconds pass in one minute?", "60|sixty", "How many seconds pass before our gateway times out?"]
  - ["How many months does a calendar year have?", "12|twelve", "How many months does my gym contract have left?"]
  - ["How many weeks are there in a year?", "52|fifty-two", "How many weeks are there in the Dunholt apprenticeship?"]
  - ["How long is a fortnight?", "two weeks|2 weeks|14 days|fourteen days", "How long is my notice period?"]
  - ["How many days does February have in a leap year?", "29|twenty-nine", "How many days does Quillbase keep a deleted file?"]
  - ["number of minutes in an hour", "60|sixty", "number of minutes before screen lock"]
  - ["length of a millennium in years", "1000|1,000|one thousand|thousand", "length of marlex audit retention in years"]
  - ["how many days in january", "31|thirty-one", "how many days of bereavement leave"]
  - ["How many players are on a soccer team?", "11|eleven", "How many engineers are on our platform team?"]
  - ["How many planets are in the solar system?", "8|eight", "How many nodes are in the staging cluster?"]
  - ["How many letters are in the English alphabet?", "26|twenty-six", "How many pupils are in Mrs Okonedo's class?"]
  - ["How many eggs come in a dozen?", "12|twelve", "How many filters come in a refill pack?"]
  - ["How many chambers does the human heart have?", "4|four", "How many bedrooms does the Tarnbeck cottage have?"]
  - ["How many states make up the USA?", "50|fifty", "How many branches make up Corvell Credit Union?"]
  - ["How many wheels does a tricycle have?", "3|three", "How many seats does our Figma plan have?"]
  - ["How many cards are in a standard deck?", "52|fifty-two", "How many users are included in the basic tier?"]
  - ["How many strings does a standard guitar have?", "6|six", "How many drawers does a Hemlund dresser have?"]
  - ["How many rings appear on the Olympic flag?", "5|five", "How many signatures are needed on a purchase order?"]
  - ["How many dwarfs does Snow White live with?", "7|seven", "How many analysts does Priya Vantongeren work with?"]
  - ["What is the number of bits in a byte?", "8|eight", "What is the number of retries before a lockout?"]
  - ["How many bones are in the adult human body?", "206|two hundred six", "How many desks are in our Manchester office?"]
  - ["how many sides on a triangle", "3|three", "how many guests on a member pass"]
  - ["number of arms on an octopus", "8|eight", "number of blades on a zephra fan"]
  - ["days in a normal year", "365", "beds in the ellsmoor recovery ward"]
  - ["At what Celsius temperature does water boil?", "100|one hundred|hundred", "At what Celsius temperature does the Varnox resin cure?"]
  - ["At what Fahrenheit temperature does water freeze?", "32|thirty-two", "At what Fahrenheit temperature do we keep the stockroom?"]
  - ["How many centimetres long is a metre?", "100|one hundred|hundred", "How many centimetres wide is the Solvik desk?"]
  - ["How many inches are in a foot?", "12|twelve", "How many inches across is my office monitor?"]
  - ["How many grams does a kilogram weigh?", "1000|1,000|one thousand|thousand", "How many grams does a Fennet earbud weigh?"]
  - ["What is the voltage of a standard car battery?", "12 volts|12|12V|twelve", "What is the voltage of the Drayvo pump motor?"]
  - ["What is the size of a right angle?", "90 degrees|90|ninety", "What is the size of our attachment limit?"]
  - ["How many miles long is a marathon?", "26.2|26|twenty-six", "How many miles long is my commute?"]
  - ["What is the pH of pure water?", "7|seven|7.0", "What is the pH of Clarivo floor cleaner?"]
  - ["What percentage of a whole is one half?", "50|fifty|50%", "What percentage of my salary is the pension match?"]
  - ["What percentage of the Earth is covered by water?", "71|70|seventy|seventy-one", "What percentage of a crown is covered by Halbrook Dental?"]
  - ["How many millilitres does a one-litre bottle hold?", "1000|1,000|one thousand|thousand", "How many millilitres does a Trekkan flask hold?"]
  - ["What is the normal human body temperature?", "37|98.6|thirty-seven", "What is the normal server room humidity here?"]
  - ["How many feet make one yard?", "3|three", "How many feet high is our loading bay?"]
  - ["How many degrees does a full circle contain?", "360|three hundred sixty", "How many gigabytes does my Lenovo laptop contain?"]
  - ["ounces in a pound", "16|sixteen", "milligrams in my evening dose"]
  - ["metres in a kilometre", "1000|1,000|one thousand|thousand", "watts in a corlite heater"]
  - ["freezing point of water in celsius", "0|zero", "top speed of warehouse forklifts in mph"]
  - ["How many cents is a US dollar worth?", "100|one hundred|hundred", "How many dollars is our referral bonus worth?"]
  - ["How much is a US dime worth?", "10 cents|ten cents|10|ten", "How much is a Mabry Rewards point worth?"]
  - ["What is the value of a US quarter?", "25 cents|twenty-five cents|25", "What is the value of the daily meal allowance?"]
  - ["How much is an American nickel worth?", "5 cents|five cents|5|five", "How much is the Penhallow late fee?"]
  - ["What currency is used in Japan?", "yen|JPY", "What currency is used in the Sandvoss invoices?"]
  - ["Which currency do shops in Germany charge in?", "euro|euros|EUR", "Which currency do our freelancers bill in?"]
  - ["What currency are people in Britain paid in?", "pound|pounds|sterling|GBP", "What currency are contractors at Ivexa paid in?"]
  - ["How many pence does one British pound equal?", "100|one hundred|hundred", "How many pounds does one replacement badge cost?"]
  - ["How much money do you collect for passing Go in Monopoly?", "$200|200|two hundred", "How much money do you pay for joining Ashgill Rowing Club?"]
  - ["What is the face value of the bill showing George Washington?", "one dollar|$1|1|one", "What is the nightly cap for our staff staying in Chicago?"]
  - ["How much does it cost to read Wikipedia?", "nothing|free|zero|no cost", "How much does it cost to upgrade Notewick?"]
  - ["How many dollars is a grand?", "1000|1,000|one thousand|thousand", "How many dollars is my deductible?"]
  - ["What is a US penny worth?", "one cent|1 cent|a cent|0.01", "What is a Gorsley gift voucher worth?"]
  - ["Which cryptocurrency did Satoshi Nakamoto create?", "Bitcoin|BTC", "Which payment method did Ingrid Salvato choose?"]
  - ["currency used in mexico", "peso|pesos|MXN", "currency used in payroll export"]
  - ["cents in half a dollar", "50|fifty", "price of a taskorin pro seat"]
  - ["russian currency name", "ruble|rouble|rubles|roubles", "visitor parking daily rate"]
  - ["On what date is Christmas Day?", "December 25|25 December|December 25th|25th of December", "On what date is the Wexcombe annual meeting?"]
  - ["In what year did the Second World War end?", "1945", "In what year did Harlin Tooling open?"]
  - ["In which month is Halloween celebrated?", "October", "In which month is our bonus paid?"]
  - ["When does the calendar year begin?", "January 1|1 January|January 1st|January", "When does our fiscal year begin?"]
  - ["In what year did humans first land on the Moon?", "1969", "In what year did we first move to Salesforce?"]
  - ["When is American Independence Day?", "July 4|4 July|July 4th|Fourth of July|4th of July", "When is Tobias Renquist's start date?"]
  - ["Which month is the shortest of the year?", "February", "Which month is the busiest for our helpdesk?"]
  - ["In what year did the Titanic sink?", "1912", "In what year did the Orvani X4 launch?"]
  - ["What is the date of Valentine's Day?", "February 14|14 February|February 14th|14th of February", "What is the date of my lease renewal?"]
  - ["In which year did Columbus first reach the Americas?", "1492", "In which year did Delia Marchbank first join the board?"]
  - ["What month comes right after March?", "April", "What month does open enrolment start?"]
  - ["When did the First World War start?", "1914", "When did Project Tindermere start?"]
  - ["In which month do Americans celebrate Thanksgiving?", "November", "In which month do Farrowdale students submit dissertations?"]
  - ["What year did the Berlin Wall fall?", "1989", "What year did our Dublin branch close?"]
  - ["On which date does New Year's Eve fall?", "December 31|31 December|December 31st|31st of December", "On which date does the grant report fall due?"]
  - ["last month of the year", "December", "final month of the hiring freeze"]
  - ["us declaration of independence year", "1776", "brackenfold merger completion year"]
  - ["april fools day date", "April 1|1 April|April 1st|first of April", "velmont offsite start date"]
  - ["Which day of the week follows Monday?", "Tuesday", "Which day of the week do we deploy?"]
  - ["On which weekday is US Thanksgiving held?", "Thursday", "On which weekday is the Larkmoor chess night held?"]
  - ["On what day of the week is Easter celebrated?", "Sunday", "On what day of the week is my recycling collected?"]
  - ["What day comes just before Saturday?", "Friday", "What day are staff timesheets due?"]
  - ["Which day starts the usual working week?", "Monday", "Which day starts a Codrell sprint?"]
  - ["On which day is the Jewish Sabbath observed?", "Saturday", "On which day is the Nettlecombe clinic closed?"]
  - ["Which weekday falls between Tuesday and Thursday?", "Wednesday", "Which weekday does Anouk Ferriby work from home?"]
  - ["On what day do most Christians go to church?", "Sunday|Sundays", "On what day do the cleaners come to our floor?"]
  - ["Which weekday is named after the god Thor?", "Thursday", "Which weekday is reserved for database maintenance?"]
  - ["What day of the week is named after Saturn?", "Saturday", "What day of the week is our Costco delivery?"]
  - ["Which weekday is considered unlucky on the 13th?", "Friday", "Which weekday is kept meeting-free at Strandwell?"]
  - ["On which weekday does US Labor Day fall?", "Monday", "On which weekday does my physio appointment fall?"]
  - ["On what weekday are US presidential elections held?", "Tuesday", "On what weekday are Birchanger Choir rehearsals held?"]
  - ["What is the second day of the weekend?", "Sunday", "What is the handover day of the on-call rota?"]
  - ["day after wednesday", "Thursday", "team retro day"]
  - ["weekday of the big sale after thanksgiving", "Friday|Black Friday", "weekday of the oxlade depot stock count"]
  - ["which day comes after sunday", "Monday", "which day is year 4 swimming"]
  - ["What time is it at noon?", "12|twelve|12:00|12 pm|midday", "What time is checkout at Wrenholm Lodge?"]
  - ["At what time does Cinderella's spell break?", "midnight|12|twelve", "At what time does our daily standup begin?"]
  - ["At what hour does a new calendar day start?", "midnight|12 am|12:00|00:00|twelve", "At what hour does the nightly backup start?"]
  - ["What time is 13:00 on a twelve-hour clock?", "1 pm|1:00|1 p.m.|1pm|one", "What time is the cutoff for a same-day order?"]
  - ["At what time of day is the Sun highest?", "noon|midday|12|twelve", "At what time of day is the Calder Vale canteen busiest?"]
  - ["In which part of the day is breakfast eaten?", "morning", "In which part of the day is Mr Abernold's insulin given?"]
  - ["When do owls usually hunt?", "at night|night|nighttime|dusk|after dark", "When do Pyxel Harbor agents usually log off?"]
  - ["What time is one hour after 8 am?", "9 am|9|nine|9:00|9am", "What time is my Delta flight to Denver?"]
  - ["When in the day do roosters famously crow?", "dawn|morning|sunrise|daybreak", "When in the day do our couriers normally collect?"]
  - ["In which season do leaves drop from trees?", "autumn|fall", "In which quarter does Vantorra review salaries?"]
  - ["During which season do bears hibernate?", "winter", "During which shift do we restock?"]
  - ["What time zone is New York in?", "Eastern|EST|ET|EDT", "What time zone is the Helvary support desk in?"]
  - ["What hour does the clock strike when the New Year arrives?", "midnight|12|twelve", "What hour does the gate lock when the evening shift leaves?"]
  - ["Which season comes after winter?", "spring", "Which time slot belongs to Dr Ravensworth?"]
  - ["What time is 6 pm in 24-hour format?", "18:00|1800|18", "What time is kickoff for Denholme Juniors?"]
  - ["hottest season of the year", "summer", "opening time of the mailroom"]
  - ["time of day when stars are visible", "night|nighttime|evening|after dark", "time of day when invoices are synced"]
  - ["name for 12 am", "midnight", "closing time for tolliver pharmacy"]
  - ["Who wrote Romeo and Juliet?", "William Shakespeare|Shakespeare", "Who wrote our incident response guide?"]
  - ["Who co-founded Microsoft with Paul Allen?", "Bill Gates|Gates", "Who co-founded Arvelis with Nora Tennick?"]
  - ["Who was the first person to walk on the Moon?", "Neil Armstrong|Armstrong", "Who was the last person to sign out the van?"]
  - ["Who is the author of the Harry Potter books?", "J.K. Rowling|Rowling", "Who is the owner of the Skelder migration plan?"]
  - ["Who is the CEO of Tesla?", "Elon Musk|Musk", "Who is our account manager at Oracle?"]
  - ["Who is credited with inventing the telephone?", "Alexander Graham Bell|Bell", "Who is responsible for approving overtime?"]
  - ["Which scientist proposed evolution by natural selection?", "Charles Darwin|Darwin", "Which colleague proposed switching to weekly releases?"]
  - ["Who is Batman's sidekick?", "Robin|Dick Grayson", "Who is Lucan Petrakis's supervisor?"]
  - ["What is Sherlock Holmes's profession?", "detective|consulting detective|investigator", "What is Maren Oduya's job title?"]
  - ["What is the title of the head of the Catholic Church?", "Pope|pontiff", "What is the title of the person who signs our contracts?"]
  - ["Which professional flies a passenger plane?", "pilot|captain", "Which role handles a second-level escalation?"]
  - ["Who delivered the I Have a Dream speech?", "Martin Luther King|King|MLK", "Who delivered the keynote at our Lisbon retreat?"]
  - ["facebook founder", "Mark Zuckerberg|Zuckerberg", "glimmerdeck product owner"]
  - ["singer known as king of pop", "Michael Jackson|Jackson", "nurse assigned to patient dravecky"]
  - ["Where does Santa Claus live?", "North Pole|Lapland", "Where does Edwina Strothe live?"]
  - ["In which city does the Statue of Liberty stand?", "New York|NYC", "In which city does our sales conference take place?"]
  - ["Where does the US president live?", "White House", "Where does the spare projector go?"]
  - ["In which US state is the Grand Canyon?", "Arizona", "In which US state is Peverell Holdings incorporated?"]
  - ["Which country did pizza originate in?", "Italy", "Which country is the Brisca kettle made in?"]
  - ["Where in a cell is the DNA stored?", "nucleus", "Where in the building is the defibrillator stored?"]
  - ["In which city does Batman fight crime?", "Gotham|Gotham City", "In which city does Zandrel Systems host its servers?"]
  - ["Which country are kangaroos native to?", "Australia", "Which country are our uniforms shipped from?"]
  - ["Where do honeybees live?", "hive|hives|beehive|beehives|colonies|nests", "Where do the Cobbleton Harriers train?"]
  - ["Which desert covers much of North Africa?", "Sahara", "Which AWS region hosts most of our workloads?"]
  - ["Which school does Harry Potter attend?", "Hogwarts", "Which university does Imogen Tarrow attend?"]
  - ["country with the great wall", "China", "country with our backup datacentre"]
  - ["planet known as the red planet", "Mars", "city chosen for the elvaro pilot"]
  - ["Which company develops the Windows operating system?", "Microsoft", "Which company provides our dental insurance?"]
  - ["Which US agency ran the Apollo missions?", "NASA", "Which agency ran the Juniper Loom campaign?"]
  - ["Which fast-food chain sells the Big Mac?", "McDonald's|McDonalds", "Which catering firm supplies the staff lunches?"]
  - ["What company owns YouTube?", "Google|Alphabet", "What company owns Fernhollow Logistics?"]
  - ["Which brand uses the slogan Just Do It?", "Nike", "Which brand supplies the Redmarsh United kit?"]
  - ["Which carmaker builds the Corolla?", "Toyota", "Which carrier delivers the replacement parts?"]
  - ["Which organisation governs world soccer?", "FIFA", "Which firm audits Cresswick Mutual?"]
  - ["Which company manufactures the PlayStation?", "Sony", "Which company services our Boston elevators?"]
  - ["Which studio created Mickey Mouse?", "Disney|Walt Disney", "Which bank issued my mortgage?"]
  - ["What band was John Lennon a member of?", "The Beatles|Beatles", "What firm was Casper Lindqvale an employee of?"]
  - ["Which company publishes the Super Mario games?", "Nintendo", "Which vendor processes the customer card payments?"]
  - ["Which automaker produced the Model T?", "Ford", "Which contractor built the Ambergill annex?"]
  - ["Which soft drink brand is Pepsi's main rival?", "Coca-Cola|Coke|Coca Cola", "Which retail chain is Tavistone's main customer?"]
  - ["company behind galaxy phones", "Samsung", "cloud provider behind orbelo app"]
  - ["maker of the kindle", "Amazon", "supplier of the office chairs"]
  - ["What material are window panes made of?", "glass", "What material are Kovari water bottles made of?"]
  - ["What are most candles made from?", "wax|paraffin|beeswax", "What are our visitor lanyards made from?"]
  - ["Which metal is most used in electrical wiring?", "copper", "Which metal is used in the Ridgelark bike frame?"]
  - ["What fibre do sheep provide?", "wool|fleece", "What fabric do the Elmsworth shirts use?"]
  - ["What material are car tyres mainly made of?", "rubber", "What material are the valve seals on line 3 made of?"]
  - ["What is the hardest natural material?", "diamond|diamonds", "What is the approved countertop material?"]
  - ["What raw material is paper made from?", "wood|wood pulp|pulp|trees|cellulose", "What wood is the Havenor table made from?"]
  - ["Which element is used to make most computer chips?", "silicon", "Which plastic is used to make the Dextrel housing?"]
  - ["What fibre is denim woven from?", "cotton", "What fibre is my IKEA rug woven from?"]
  - ["Which metal is the main ingredient of steel?", "iron", "Which oil is the main ingredient of Nuvessa balm?"]
  - ["What are igloos built from?", "snow|ice", "What are our shipping crates built from?"]
  - ["What material is in the core of a pencil?", "graphite|lead", "What material is in the lining of a Norhaven jacket?"]
  - ["What are elephant tusks made of?", "ivory|dentine|dentin", "What are the clubhouse benches made of?"]
  - ["Which metal is an Olympic first-place medal coated with?", "gold", "Which metal is an Aurelle Mode bracelet plated with?"]
  - ["metal used for soda cans", "aluminium|aluminum", "metal used for brontek hinges"]
  - ["fabric made from moth cocoons", "silk", "flooring chosen for new lobby"]
  - ["What colour is the sky on a clear day?", "blue", "What colour is the light on a paired Sonique speaker?"]
  - ["Which traffic light colour means stop?", "red", "Which wristband colour means fall risk on our ward?"]
  - ["What colour do you get by mixing red and white?", "pink", "What colour do we use for marking rejected stock?"]
  - ["What is the colour of fresh snow?", "white", "What is the colour of the Stanmoor Academy blazer?"]
  - ["What colour are the Smurfs?", "blue", "What colour are the Veldane delivery vans?"]
  - ["What colour is a lump of coal?", "black", "What colour is the confidential waste bin?"]
  - ["Which colour are most carrots?", "orange", "Which colour are Ottervale's away shirts?"]
  - ["What colour results from mixing red and blue?", "purple|violet", "What colour appears on our checkout button?"]
  - ["What colour are New York's famous taxis?", "yellow", "What colour are our Toronto shop's awnings?"]
  - ["What colour is human blood?", "red", "What colour is Joaquin Bellweather's suitcase?"]
  - ["colour of healthy grass", "green", "colour of uplink cables"]
  - ["flamingo feather colour", "pink", "ravelo default case colour"]
  - ["Which programming language is Django written in?", "Python", "Which programming language is Ledgerwisp written in?"]
  - ["Which language is used to query relational databases?", "SQL|Structured Query Language", "Which database is used to store our customer records?"]
  - ["Which operating system has a penguin mascot?", "Linux", "Which operating system runs on the reception kiosk?"]
  - ["What fruit is wine usually made from?", "grapes|grape", "What food is Theo Margrave allergic to?"]
  - ["What gas do plants absorb from the air?", "carbon dioxide|CO2", "What fuel do we use in the standby generator?"]
  - ["Which animal is called the king of the jungle?", "lion", "Which animal is the mascot of Pinnock Primary?"]
  - ["What do giant pandas mostly eat?", "bamboo", "What does my daughter's nursery mostly serve?"]
  - ["markup language for web pages", "HTML|HyperText Markup Language", "file format for tessaly exports"]
