# Model-written corrections to GeoNames and CLDR, read by build_facts.py.
# Every value is a string, so NO is Norway. `left_out` maps a reason to what it removes.
# In `never`, the names are false but too close to true to serve as counterfactuals.

left_out:  # of every file, by ISO code
  no longer exists: [AN, CS]
  uninhabited or nearly so: [AQ, BV, CC, CX, GS, HM, IO, NF, PN, SJ, TF, TK, UM]
  status or sovereignty is disputed: [EH, FK, GI, PS, TW, XK, YT]
  the name also means another place: [CG, GE, MF]
  scattered or tiny, with no one settled answer: [BQ, MS, PM, SH]

# Usual English names; the first is the subject.
names:
  AE: United Arab Emirates|UAE|U.A.E.|Emirates
  AX: Åland Islands
  BA: Bosnia and Herzegovina|Bosnia|Bosnia-Herzegovina
  BL: Saint Barthélemy
  CD: Democratic Republic of the Congo|Democratic Republic of Congo|DR Congo|DRC
  CI: Ivory Coast|Côte d'Ivoire
  CN: China|People's Republic of China|PRC
  CV: Cape Verde|Cabo Verde
  CW: Curaçao
  CZ: Czech Republic|Czechia
  FM: Federated States of Micronesia|Micronesia
  GB: United Kingdom|UK|U.K.|Britain|Great Britain|United Kingdom of Great Britain
    and Northern Ireland
  IE: Ireland|Republic of Ireland|Éire
  KG: Kyrgyzstan|Kyrgyz Republic
  KP: North Korea|DPRK|Democratic People's Republic of Korea
  KR: South Korea|Korea|Republic of Korea
  LA: Laos|Lao PDR|Lao People's Democratic Republic
  MK: North Macedonia|Macedonia
  MM: Myanmar|Burma
  MO: Macau|Macao
  NL: Netherlands|Holland
  RE: Réunion
  RU: Russia|Russian Federation
  SA: Saudi Arabia|KSA
  SK: Slovakia|Slovak Republic
  ST: São Tomé and Príncipe
  SY: Syria|Syrian Arab Republic
  SZ: Eswatini|Swaziland
  TL: East Timor|Timor-Leste
  TR: Turkey|Türkiye
  TT: Trinidad and Tobago|Trinidad
  US: United States|USA|US|U.S.|United States of America|America
  VA: Vatican City|Vatican|Holy See
  VI: United States Virgin Islands
  VN: Vietnam|Viet Nam

with_article: [AE, AX, BS, CD, CF, CK, CZ, DO, FM, FO, GB, GM, IM, KM, KY, MH, MP, MV, NL, PH, SB,
  TC, US, VG, VI]

# Neither a member's name nor its capital is a counterfactual for another member or its cities.
# The same holds for countries that share a border.
related:
  Soviet Union and Russian Empire: [AM, AZ, BY, EE, FI, KG, KZ, LT, LV, MD, PL, RU, TJ, TM, UA, UZ]
  Yugoslavia: [BA, HR, ME, MK, RS, SI]
  Austria-Hungary: [AT, BA, CZ, HR, HU, IT, PL, RO, SI, SK, UA]
  Nordic unions: [AX, DK, FI, FO, GL, IS, NO, SE]
  British India: [BD, GB, IN, MM, PK]
  British islands and territories: [AI, BM, GB, GG, IE, IM, JE, KY, TC, VG]
  French territories: [BL, FR, GF, GP, MQ, NC, PF, RE, WF]
  Low Countries and Dutch Caribbean: [AW, BE, CW, LU, NL, SR, SX]
  United States territories: [AS, FM, GU, MH, MP, PH, PR, PW, US, VI]
  Realm of New Zealand: [CK, NU, NZ, WS]
  French West Africa: [BF, BJ, CI, FR, GN, ML, MR, NE, SN]
  Rhodesia and Nyasaland: [MW, ZM, ZW]
  United Arab Republic: [EG, SY]
  Central American federation: [CR, GT, HN, NI, SV]
  Gran Colombia: [CO, EC, PA, VE]
  Portuguese crown: [AO, BR, CV, GW, MO, MZ, PT, TL]
  Gilbert and Ellice Islands: [KI, TV]
  claims on Cyprus: [CY, GB, GR, TR]
  Japanese Empire: [JP, KP, KR]
  Malaysia until 1965: [MY, SG]

capitals:
  left_out:
    the capital is disputed: [IL, YE]
    the capital is moving or has just moved: [GQ, ID]
    has no official capital: [HK, MO, NR]
    the capital's name is ordinary English: [AI]
    its George Town is often spelled like Guyana's Georgetown: [KY]
  answers:
    official capital and seat of government:
      AS: [Pago Pago, Fagatogo]
      BJ: [Porto-Novo, Cotonou]
      BO: [Sucre, La Paz]
      CI: [Yamoussoukro, Abidjan]
      MY: [Kuala Lumpur, Putrajaya]
      NL: [Amsterdam, The Hague]
    several capitals:
      BI: [Gitega, Bujumbura]
      LK: [Sri Jayawardenepura Kotte, Colombo]
      SZ: [Mbabane, Lobamba]
      ZA: [Pretoria, Cape Town, Bloemfontein]
    renamed in 2022:
      KZ: [Astana]
    the seat of government, and the state or island that holds it:
      MP: [Saipan, Capitol Hill]
      TV: [Funafuti, Fongafale, Vaiaku]
      PW: [Ngerulmud, Melekeok]
  never:
    former seat of government:
      BW: [Pretoria]
      FR: [Algiers]
  twins:  # namesakes and near namesakes
    - [Basse-Terre, Basseterre]
    - [Georgetown, St. George's]
    - [Kingston, Kingstown]
    - [San Juan, St. John's]
  aliases:
    - Addis Ababa|Addis Abeba
    - Ashgabat|Ashkhabad|Ashgabad
    - Asmara|Asmera
    - Astana|Nur-Sultan|Nursultan
    - Asunción
    - Beijing|Peking
    - Belgrade|Beograd
    - Bern|Berne
    - Bogotá
    - Brasília
    - Brussels|Bruxelles
    - Bucharest|București
    - Cape Town|Capetown
    - Chișinău|Kishinev
    - Copenhagen|København
    - Dhaka|Dacca
    - Hagåtña|Agana
    - Hanoi|Ha Noi
    - Havana|Habana
    - Kathmandu|Katmandu
    - Kyiv|Kiev
    - Lisbon|Lisboa
    - Lomé
    - Malé
    - Mata-Utu|Matautu
    - Mogadishu|Muqdisho
    - Moscow|Moskva
    - N'Djamena|Ndjamena
    - Naypyidaw|Nay Pyi Taw|Naypyitaw|Nay Pyi Daw
    - New Delhi|Delhi
    - Nicosia|Lefkosia
    - Nouméa
    - Nuku'alofa|Nukualofa
    - Nuuk|Godthåb
    - Prague|Praha
    - Reykjavík
    - Rome|Roma
    - Saint-Denis|St. Denis
    - San José
    - Sri Jayawardenepura Kotte|Kotte|Sri Jayawardenepura|Sri Jayewardenepura|Sri Jayawardenapura
    - St. George's|Saint George's|St. Georges|Saint Georges
    - St. Helier|Saint Helier
    - St. John's|Saint John's|St. Johns|Saint Johns
    - St. Peter Port|Saint Peter Port
    - Tarawa|South Tarawa|Bairiki
    - Tashkent|Toshkent
    - Tehran|Teheran
    - The Hague|Hague|Den Haag
    - Thimphu|Thimbu
    - Tirana|Tiranë
    - Tórshavn|Thorshavn
    - Ulaanbaatar|Ulan Bator|Ulanbaatar
    - Valletta|Valetta
    - Vienna|Wien
    - Warsaw|Warszawa
    - Washington|Washington, D.C.|Washington DC|District of Columbia
    - Yaoundé
    - Yerevan|Erevan
  # Besides these, every city in countries.csv that is no capital goes into the others file.
  others: [Aden, Alexandria, Andorra la Vella, Barcelona, Birmingham, Bissau, Bombay, Bonn,
    Brazzaville, Calcutta, Ciudad de la Paz, Córdoba, George Town, Guatemala City, Hyderabad,
    Jerusalem, Koror, Kuwait City, Laayoune, Los Angeles, Luxembourg City, Vancouver, Venice,
    Malabo, Mexico City, New York, Nusantara, Panama City, Port Sudan,
    Pristina, Ramallah, Rangoon, Saigon, Saint Petersburg, San Salvador, Sana'a, Sanaa,
    St. Petersburg, Taipei, Tbilisi, Tel Aviv, Tunis, Valencia, Vatican City, Yaren]
  not_others:
    also an ordinary word: [Cologne, Mecca]

continents:
  left_out:
    overseas departments leave fewer than three wholly false continents: [FR]
    small island territory: [AI, AS, AX, BL, BM, CK, GG, GU, IM, JE, KY, MP, NU, SX, TC, VG, VI, WF]
  answers:
    spans two continents:
      AZ: [Asia, Europe]
      EG: [Africa, Asia]
      ID: [Asia, Oceania]
      KZ: [Asia, Europe]
      RU: [Europe, Asia]
      TR: [Asia, Europe]
    placed in either by common conventions:
      AM: [Asia, Europe]
      AW: [North America, South America]
      CW: [North America, South America]
      CY: [Europe, Asia]
      PA: [North America, South America]
      TT: [North America, South America]
    GeoNames says Oceania, the United Nations says Asia:
      TL: [Asia]
  never:
    holds land in or off another continent:
      CL: [Oceania]
      CO: [North America]
      DK: [North America]
      ES: [Africa]
      GR: [Asia]
      IT: [Africa]
      JP: [Oceania]
      NL: [North America, South America]
      PT: [Africa]
      US: [Oceania]
      VE: [North America]
      YE: [Africa]
    on or near the boundary:
      BB: [South America]
      GD: [South America]
      IL: [Africa, Europe]
      IS: [North America]
      MT: [Africa]
      PG: [Asia]
      PH: [Oceania]
      PW: [Asia]
      TL: [Oceania]
    counted with the Caribbean:
      GY: [North America]
      SR: [North America]
    part of a European state:
      AW: [Europe]
      CW: [Europe]
      GF: [Europe, North America]
      GL: [Europe]
      GP: [Europe]
      MQ: [Europe]
      NC: [Europe]
      PF: [Europe]
      RE: [Europe]
  aliases:
    - Africa|African continent
    - Asia|Asian continent
    - Europe|European continent
    - North America|Central America|North American continent
    - Oceania|Australia|Australasia|Australian continent
    - South America|South American continent
  others: [Antarctica]

languages:
  left_out:
    the law changed recently: [BF, GN, ML, NE]
    more official languages than can be matched well: [BO, ET, ZW]
    no settled official language: [CK, ER, GG, JE, ME, MU, VA]
    the language is also called by the country's name: [KI, MD]
  answers:
    CLDR lists a language that is widely used but not official nationwide:
      DZ: [Arabic, Berber]
      IL: [Hebrew]
      LI: [German]
      MA: [Arabic, Berber]
      MG: [Malagasy, French]
      NG: [English]
      SN: [French]
      TN: [Arabic]
      UA: [Ukrainian]
    CLDR omits an official language, or a usual name for one:
      AF: [Pashto, Dari, Persian]
      BE: [Dutch, French, German, Flemish]
      CH: [German, French, Italian, Romansh]
      CW: [Papiamento, Dutch, English]
      EC: [Spanish, Quechua, Shuar]
      HK: [Chinese, English, Cantonese]
      IQ: [Arabic, Kurdish]
      KM: [Comorian, French, Arabic]
      MP: [English, Chamorro, Carolinian]
      NO: [Norwegian, Sami]
      PE: [Spanish, Quechua, Aymara]
      SC: [English, French, Seychellois Creole]
      ZA: [English, Zulu, Xhosa, Afrikaans, Sepedi, Tswana, Sesotho, Tsonga, Swati, Venda, Ndebele]
    main language first:
      MW: [English, Chichewa]
      PH: [Filipino, English]
      PY: [Spanish, Guarani]
      SD: [Arabic, English]
      UG: [English, Swahili]
  never_anywhere:
    has some official or working role in most countries: [English]
  # Also ruled out: what CLDR records as spoken there, or as official in a related country.
  never:
    regional, minority or former official language:
      AE: [Hindi, Urdu]
      AR: [German, Italian]
      BR: [Dutch, German, Italian, Polish]
      CD: [Dutch]
      CM: [German]
      CZ: [Bulgarian, Greek, Russian, Serbian, Vietnamese]
      DM: [French]
      EE: [German]
      GD: [French]
      HU: [Armenian, Bulgarian, Greek]
      ID: [Dutch]
      IT: [Albanian, Catalan, Croatian, Greek]
      KH: [French]
      LA: [French]
      LC: [French]
      LV: [German]
      LY: [Italian]
      MA: [Spanish]
      MT: [Italian, Arabic]
      NA: [German]
      NG: [French]
      PL: [Armenian, Czech, Hebrew, Russian, Slovak]
      RO: [Albanian, Armenian, Greek, Macedonian, Russian, Turkish]
      TZ: [German]
      VN: [French]
      ZA: [Dutch]
  twins:  # mutually intelligible, or one language under two standards
    - [Bosnian, Croatian, Serbian, Slovenian]
    - [Bulgarian, Macedonian]
    - [Czech, Slovak]
    - [Danish, Norwegian, Swedish]
    - [Afrikaans, Dutch]
    - [Azerbaijani, Turkish, Turkmen]
    - [Belarusian, Russian, Ukrainian]
    - [Dari, Persian, Tajik]
    - [Hindi, Urdu]
    - [Indonesian, Malay]
    - [Lao, Thai]
  aliases:
    - Azerbaijani|Azeri
    - Bengali|Bangla
    - Berber|Tamazight|Amazigh
    - Chichewa|Chewa|Nyanja
    - Chinese|Mandarin|Putonghua
    - Comorian|Shikomori
    - Dhivehi|Divehi|Maldivian
    - Filipino|Tagalog|Pilipino
    - Greenlandic|Kalaallisut
    - Irish|Gaelic|Gaeilge
    - Khmer|Cambodian
    - Lao|Laotian
    - Malay|Bahasa Melayu|Bahasa Malaysia
    - Indonesian|Bahasa Indonesia
    - Nepali|Nepalese
    - Norwegian|Bokmål|Nynorsk
    - Papiamento|Papiamentu
    - Pashto|Pashtu|Pushto
    - Persian|Farsi
    - Quechua|Kichwa|Quichua
    - Romansh|Romansch|Rumantsch
    - Sami|Saami
    - Sepedi|Northern Sotho|Pedi
    - Sesotho|Southern Sotho|Sotho
    - Seychellois Creole|Seselwa|Creole
    - Sinhala|Sinhalese
    - Slovak|Slovakian
    - Slovenian|Slovene
    - Spanish|Castilian
    - Swahili|Kiswahili
    - Swati|Swazi|siSwati
    - Tetum|Tetun
    - Tsonga|Xitsonga
    - Tswana|Setswana
    - Venda|Tshivenda
    - Xhosa|isiXhosa
    - Zulu|isiZulu
    - Ndebele|isiNdebele
  others: [Amharic, Bambara, Basque, Belarusian, Bosnian, Esperanto, Faroese, Fijian, Frisian,
    Galician, Georgian, Gujarati, Haitian Creole, Hausa, Hawaiian, Igbo, Javanese, Kannada, Kazakh,
    Kinyarwanda, Kirundi, Kyrgyz, Lingala, Luganda, Luxembourgish, Macedonian, Malayalam, Marathi,
    Montenegrin, Nahuatl, Oromo, Punjabi, Samoan, Sanskrit, Scottish Gaelic, Shona, Sindhi, Somali,
    Tajik, Telugu, Tibetan, Tigrinya, Tongan, Turkmen, Uzbek, Welsh, Wolof, Yiddish, Yoruba]
  # Countries whose cities are subjects too: each city has its country's languages.
  cities_of: [AE, AL, AM, AO, AR, AT, AU, AZ, BD, BG, BR, CI, CL, CN, CO, CU, CZ, DE, DK, EE, EG,
    FR, GB, GH, GR, HR, HU, ID, IR, IS, IT, JO, JP, KH, KR, LA, LT, LV, MN, MX, MZ, NL, PL, PT, RO,
    RS, RU, SA, SE, SI, SK, TH, TR, US, UY, VE, VN]
  cities_left_out:
    a regional language is official or has a claim there: [Cardiff, Edinburgh, Glasgow, Belfast,
      Guangzhou, Shenzhen, Kazan, Maracaibo, Novi Sad, Strasbourg, Yogyakarta, Cluj-Napoca]

countries:
  # Well-known cities, best known first, in their usual English spelling. The build finds each in
  # GeoNames under this country, and drops any with a sizeable namesake abroad.
  cities:
    AE: [Dubai, Abu Dhabi, Sharjah]
    AF: [Kabul, Kandahar, Herat]
    AL: [Tirana, Durrës]
    AM: [Yerevan]
    AO: [Luanda, Huambo]
    AR: [Buenos Aires, Mar del Plata, Mendoza, Ushuaia, Salta]
    AT: [Vienna, Salzburg, Graz, Innsbruck]
    AU: [Sydney, Melbourne, Brisbane, Adelaide, Canberra, Perth, Hobart]
    AZ: [Baku]
    BA: [Sarajevo, Mostar]
    BD: [Dhaka, Chittagong, Khulna]
    BE: [Brussels, Antwerp, Ghent, Bruges, Liège]
    BF: [Ouagadougou]
    BG: [Sofia, Plovdiv, Varna]
    BH: [Manama]
    BI: [Bujumbura]
    BJ: [Cotonou]
    BN: [Bandar Seri Begawan]
    BO: [Cochabamba, Oruro]
    BR: [São Paulo, Rio de Janeiro, Belo Horizonte, Recife, Manaus, Curitiba, Fortaleza,
      Porto Alegre]
    BT: [Thimphu]
    BW: [Gaborone]
    BY: [Minsk, Vitebsk]
    CA: [Toronto, Montreal, Ottawa, Saskatoon, Calgary, Edmonton, Winnipeg, Quebec City]
    CF: [Bangui]
    CH: [Zurich, Geneva, Basel, Bern, Lausanne]
    CI: [Abidjan, Yamoussoukro]
    CL: [Antofagasta, Viña del Mar, Punta Arenas]
    CM: [Douala, Yaoundé]
    CN: [Beijing, Shanghai, Wuhan, Nanjing, Guangzhou, Shenzhen, Chengdu, Tianjin, Hangzhou,
      Chongqing, Xi'an, Harbin]
    CO: [Bogotá, Medellín, Cali, Barranquilla, Bucaramanga]
    CU: [Havana, Camagüey]
    CY: [Limassol]
    CZ: [Prague, Brno, Ostrava]
    DE: [Berlin, Munich, Hamburg, Cologne, Frankfurt, Stuttgart, Düsseldorf, Dresden, Leipzig,
      Nuremberg]
    DK: [Copenhagen, Aarhus, Odense]
    DO: [Punta Cana]
    DZ: [Oran, Annaba]
    EC: [Quito, Guayaquil]
    EE: [Tallinn, Tartu]
    EG: [Cairo, Giza, Luxor, Aswan, Port Said]
    ER: [Asmara]
    ES: [Madrid, Seville, Bilbao, Málaga, Zaragoza, Alicante]
    ET: [Addis Ababa, Dire Dawa]
    FI: [Helsinki, Tampere, Turku, Oulu]
    FJ: [Suva]
    FR: [Paris, Marseille, Lyon, Bordeaux, Toulouse, Nantes, Strasbourg, Lille, Montpellier]
    GA: [Libreville]
    GB: [Manchester, Liverpool, Leeds, Sheffield, Edinburgh, Glasgow, Cardiff, Belfast, Nottingham,
      Bristol]
    GH: [Accra, Kumasi]
    GM: [Banjul]
    GN: [Conakry]
    GR: [Athens, Thessaloniki, Patras, Piraeus]
    GT: [Quetzaltenango]
    HN: [Tegucigalpa, San Pedro Sula]
    HR: [Zagreb, Dubrovnik, Rijeka]
    HT: [Port-au-Prince]
    HU: [Budapest, Debrecen, Szeged]
    ID: [Jakarta, Surabaya, Bandung, Medan, Yogyakarta]
    IE: [Dublin, Galway]
    IL: [Tel Aviv, Haifa]
    IN: [Mumbai, New Delhi, Kolkata, Chennai, Bangalore, Ahmedabad, Pune, Jaipur, Lucknow, Agra,
      Varanasi, Bhopal]
    IQ: [Baghdad, Mosul, Basra]
    IR: [Tehran, Isfahan, Shiraz, Mashhad, Tabriz]
    IS: [Reykjavík]
    IT: [Rome, Milan, Naples, Florence, Turin, Pisa, Bologna, Genoa, Palermo]
    JM: [Montego Bay]
    JO: [Amman, Aqaba]
    JP: [Tokyo, Osaka, Kyoto, Hiroshima, Yokohama, Nagoya, Sapporo, Fukuoka, Kobe, Nagasaki]
    KE: [Nairobi, Mombasa, Kisumu]
    KG: [Bishkek, Osh]
    KH: [Phnom Penh, Siem Reap]
    KP: [Pyongyang]
    KR: [Seoul, Busan, Incheon, Daegu]
    KZ: [Almaty, Astana]
    LA: [Vientiane, Luang Prabang]
    LB: [Beirut]
    LK: [Kandy, Jaffna, Galle]
    LR: [Monrovia]
    LS: [Maseru]
    LT: [Vilnius, Kaunas]
    LV: [Riga]
    LY: [Benghazi]
    MA: [Casablanca, Marrakesh, Rabat, Tangier, Agadir]
    MD: [Chișinău]
    ME: [Podgorica]
    MG: [Antananarivo]
    MK: [Skopje]
    ML: [Bamako, Timbuktu]
    MM: [Yangon, Mandalay]
    MN: [Ulaanbaatar]
    MR: [Nouakchott]
    MT: [Valletta]
    MU: [Port Louis]
    MW: [Lilongwe]
    MX: [Monterrey, Tijuana, Cancún, Acapulco, Puebla, Guadalajara, Oaxaca]
    MY: [Kuala Lumpur, Johor Bahru, Ipoh]
    MZ: [Maputo, Nampula]
    NA: [Windhoek]
    NE: [Niamey]
    NG: [Lagos, Abuja, Kano, Ibadan, Port Harcourt]
    NI: [Managua]
    NL: [Amsterdam, Rotterdam, Utrecht, Eindhoven, The Hague]
    NO: [Oslo, Trondheim, Stavanger]
    NP: [Kathmandu, Pokhara]
    NZ: [Auckland, Christchurch, Rotorua, Tauranga]
    OM: [Muscat, Salalah]
    PE: [Lima, Cusco, Arequipa]
    PG: [Port Moresby]
    PH: [Manila, Quezon City, Cebu City, Davao]
    PK: [Karachi, Lahore, Islamabad, Peshawar, Rawalpindi]
    PL: [Warsaw, Kraków, Gdańsk, Wrocław, Poznań, Łódź]
    PT: [Lisbon, Porto, Coimbra]
    PY: [Asunción]
    QA: [Doha]
    RO: [Bucharest, Timișoara, Cluj-Napoca]
    RS: [Belgrade, Novi Sad]
    RU: [Moscow, Novosibirsk, Yekaterinburg, Vladivostok, Kazan, Volgograd, Sochi, Omsk,
      Nizhny Novgorod]
    RW: [Kigali]
    SA: [Riyadh, Jeddah, Mecca]
    SB: [Honiara]
    SD: [Khartoum, Omdurman]
    SE: [Stockholm, Gothenburg, Malmö, Uppsala]
    SI: [Ljubljana, Maribor]
    SK: [Bratislava, Košice]
    SL: [Freetown]
    SN: [Dakar]
    SO: [Mogadishu]
    SR: [Paramaribo]
    SS: [Juba]
    SY: [Damascus, Aleppo, Homs]
    TD: [N'Djamena]
    TG: [Lomé]
    TH: [Bangkok, Chiang Mai, Phuket, Pattaya]
    TJ: [Dushanbe]
    TL: [Dili]
    TM: [Ashgabat]
    TN: [Sfax, Sousse]
    TR: [Istanbul, Ankara, Izmir, Antalya, Bursa]
    TZ: [Dar es Salaam, Dodoma, Arusha]
    UA: [Kyiv, Kharkiv, Lviv, Dnipro]
    UG: [Kampala, Entebbe]
    US: [New York City, Chicago, Houston, Seattle, San Francisco, Philadelphia, Boston, Dallas,
      Miami, Denver, Detroit, New Orleans]
    UY: [Montevideo]
    UZ: [Tashkent, Samarkand, Bukhara]
    VE: [Caracas, Maracaibo]
    VN: [Hanoi, Ho Chi Minh City, Da Nang, Haiphong]
    VU: [Port Vila]
    WS: [Apia]
    YE: [Sanaa, Aden]
    ZA: [Johannesburg, Cape Town, Durban, Pretoria]
    ZM: [Lusaka]
    ZW: [Harare, Bulawayo]
  constituent_countries:  # a second true answer
    England: [Bristol, Leeds, Liverpool, Manchester, Nottingham, Sheffield]
    Northern Ireland: [Belfast]
    Scotland: [Edinburgh, Glasgow]
    Wales: [Cardiff]
  # Besides these, every country that is no answer goes into the others file.
  others: [Central America, Congo, Inner Mongolia, Kosovo, Latin America, New England, New Guinea,
    New Mexico, New South Wales, North America, Northern Cyprus, Palestine, Republic of China,
    South America, Taiwan, Western Sahara]
  not_others:
    stands before the true country in a correct answer: [Jersey]
    also an ordinary word: [Réunion]
