"""What models say around an answer, in English, Hindi, Sanskrit and Urdu. These are data for the readers."""

import regex


def any_of(*phrases: str) -> regex.Pattern[str]:
    """Whole words or phrases, in any case. Each argument is a regular expression."""
    return regex.compile(rf"(?<![\w'’])(?:{'|'.join(phrases)})(?!\w)", regex.I)


# What names the answer, and what names a part of the reply that is not the answer.
ANSWER = (
    "(?:(?:final|correct|right|best|सही|अंतिम|صحیح|درست) )?"
    "(?:answer|ans|response|output|jawab|उत्तरम्|उत्तरं|उत्तर|जवाब|جواب)"
    # Not "the best choice", with which a translation may open.
    "|(?:correct|full) (?:form|split|reading|spelling|sentence|option)|final split|best fit"
)
ASIDE = (
    r"(?:\w+ )?(?:explanation|meaning|translation|transliteration|gloss|notes?|reason|reasoning"
    "|rationale|rule|s[uū]tra|analysis|breakdown|scansion|confidence)"
    "|अर्थ|अर्थः|भावार्थ|भावार्थः|व्याख्या|अनुवाद|नियम|सूत्र|सूत्रम्|स्पष्टीकरण|ترجمہ|وضاحت|مطلب|معنی|تشریح|تقطیع|نوٹ"
)
QUESTION = "question|q|input|roman(?: urdu)?|प्रश्नः|प्रश्न|सवाल|سوال"

PLEASANTRY = any_of(
    r"let me know|(?:I )?hope (?:this|that|it|you)|feel free|(?:would|do) you (?:like|want|need)|happy to",
    r"if you (?:have|need|want|would)|if you['’]d|is there anything|thanks?(?: you)? for",
    "आशा है|उम्मीद है|(?:अगर|यदि) आप(?:को|के)?|क्या आप|धन्यवाद|धन्यवादः|امید ہے|اگر آپ|شکریہ",
    "کیا آپ (?:کوئی اور|مزید)|(?:کوئی اور|مزید) (?:مدد|سوال)|(?:कोई और|और कोई) (?:मदद|सहायता|प्रश्न)",
)
GREETING = any_of(
    "sure|certainly|of course|okay|ok|alright|well|hmm+|ज़रूर|जरूर|अवश्य|अवश्यम्|(?:جی )?(?:ضرور|بالکل)",
)
REFUSAL = any_of(
    r"(?:I|I am|I['’]m|AI|A\.I\.) (?:\w+ly )?(?:cannot|can not|can['’]t|unable|not able|refuse|won['’]t"
    r"|will not|(?:do not|don['’]t) (?:understand|read|speak|have))(?! (?:find|see) an?y? (?:fault|error))",
    r"(?:cannot|can['’]t|unable to) (?:answer|read|help)|n/a|not applicable|no answer",
    r"नहीं (?:\w+ )?सकत[ाी]|(?:पता|मालूम) नहीं|नहीं (?:पता|जानत[ाी])|न (?:जानामि|शक्नोमि)",
    r"نہیں (?:\w+ )?سکت[ای]|(?:معلوم|پتا|پتہ) نہیں|نہیں (?:معلوم|جانت[ای])",
)
HEDGE = any_of(
    "perhaps|maybe|possibly|probably|might|could be|unsure|uncertain|unclear|unknown|no idea|it depends",
    "not (?:sure|certain)|(?:do not|don['’]t|dont) know",
    "(?:cannot|can not|can['’]t|hard to|unable to) (?:tell|say|answer|determine)|शायद|شاید",
)
# A denial covers its clause, and an exception what follows it. Sanskrit's न may be part of an answer.
DENIAL = any_of(
    r"not|\w+n['’]t|cannot|neither|nor|none|never|wrong|incorrect|ruled? out|eliminated?|नहीं|गलत|ग़लत|نہیں|غلط"
)
EXCEPTION = any_of(
    "(?:any|every)(?:thing| \\w+)? but|all but|except|other than|rather than|instead of|unlike"
)
CONCLUSION = any_of("so|thus|therefore|hence|actually|wait|in conclusion|overall|अतः|इसलिए|لہذا|لہٰذا|اس لیے")
# All that was said before one of these is taken back. "Wait" alone may only begin a second look.
RETRACTION = any_of(
    r"(?:wait|hmm+|sorry|actually|oh)[,.!… ]+no(?=[,.:!—])|no[,.]? wait|no[,.] (?:sorry|actually)",
    r"(?<=(?:\.\.\.|…) ?)(?:no|wait)(?=,)|(?<=[—–\n] ?)sorry(?=,)",
    "oops|my mistake|on second thoughts?|scratch that|correction(?=:)",
    "नहीं,? (?:रुकिए|रुको)|(?:रुकिए|रुको),? नहीं",
    "(?<=[.।۔…—–] ?)(?:क्षमा करें|माफ़? (?:कीजिए|करें)|क्षम्यताम्|معاف کیجیے|معذرت)(?=[,،])",
)
CONDITION = any_of("if|whether|suppose|let['’]s|let (?:me|us)|अगर|اگر")
ALTERNATIVE = any_of("or|alternatively|either|या|अथवा|یا")

# Common words of a reply's own talk. None is a Sanskrit word, in any romanisation.
ENGLISH = any_of(
    "the|is|of|this|that|here|sure|and|or|not|you|your|for|with|which|can|cannot|sorry|know|means|meaning",
    "verse|hope|would|will|was|certainly|okay|translation|explanation|note|perhaps|maybe|unknown|unsure|none",
    "idea|n/a|it['’]s|here['’]s|i['’]m|yes|words?|parts|split|splits|into|gives|becomes|when|from|we|they",
    "joined|combined|result|members|by|because|where|think|it is|it \\w+s|should",
)
HINDI = any_of("है|हैं|होगा|होगी|होता|होती|बनता|बनेगा|यह|यहाँ|यहां|इस|इसका|इसकी|इसमें|आपका|आपके|लिए|में|और|करने")
# These may be talk, or a part of the answer.
SANSKRIT_TALK = any_of(
    "इति|अस्ति|भवति|अस्य|इत्यस्य|पदस्य|का|की|के|iti|asti|bhavati|sandhi",
    r"(?:सन्धि|संधि)?(?:विच्छेद|पदच्छेद|विग्रह|सन्धि|संधि)ः?",
)
# What a heading or a lead-in calls the thing that was asked for.
HEADING = any_of(
    r"sandhi|joined|form|result|members|compound|completion|continuation|reading|urdu|roman|[sś]h?loka",
    r"title|verse|(?:p[aā]da|line) \d|(?:सन्धि|संधि)?विच्छेदः?",
    "(?:रूप|पदच्छेद|सन्धि|संधि|विग्रह|श्लोक|शीर्षक|पद्य|उत्तरार्ध|छन्द|छंद)(?:ः|म्|ं)?",
)
URDU_LABEL = any_of("اردو|جواب|جملہ|مصرعہ?|شعر|رسم الخط|یہ رہا|[a-z]{4,}")
URDU_LEAD_IN = any_of(
    "(?:جواب|جملہ|مصرعہ?|شعر) (?:یہ|یوں|حاضر|پیش|ملاحظہ)|رسم الخط|یہ رہا|یہ لیجیے|درج ذیل",
    "اس (?:جملے|مصرعے|شعر)|استعمال|کا مطلب|لفظ",
)

# Yes and no, with the Dravidian languages and Bengali, whose scripts Sanskrit is also written in.
YES = (
    "yes|y|yeah|yep|true|valid|correct|indeed|absolutely|affirmative|1|ām|aam|bāḍham|(?:ji )?haan|ji han|ji"
    "|आम्|आम|बाढम्|बाढं|सत्यम्|साधु|(?:जी )?(?:हाँ|हां)|जी|सही|(?:جی )?(?:ہاں|بالکل)|جی|बिल्कुल|درست|صحیح"
    "|ಹೌದು|అవును|ఔను|హౌను|ஆம்|ஆமாம்|അതെ|হ্যাঁ|હા|होय"
)
NO = (
    "no|n|nope|false|invalid|incorrect|wrong|negative|not (?:true|valid|correct|really|quite|at all)|0|na"
    "|(?:ji )?nah[iī]n?|न|न ?हि|नैव|नास्ति|असत्यम्|(?:जी )?नहीं?|गलत|ग़लत|(?:جی )?نہیں|غلط"
    "|ಇಲ್ಲ|ಅಲ್ಲ|కాదు|లేదు|இல்லை|അല്ല|ഇല്ല|না|ના|नाही"
)
SOUND = any_of(
    "सही|शुद्ध(?:ः|म्)?|वैध|ठीक|मान्य|समीचीन(?:ः|म्)|(?:छंद|छन्द) में|درست|صحیح|موزوں|(?:بحر|وزن) (?:میں|کے مطابق)"
)
UNSOUND = any_of("नहीं|न|नास्ति|गलत|ग़लत|अशुद्ध(?:ः|म्)?|अमान्य|نہیں|غلط|خارج|ناموزوں|بے وزن")
NEGATION = any_of("नहीं|न|नास्ति|نہیں")
