"""English words that signal what kind of thing a name stands for. All are in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words(
    "a an the this that these those some any each every no all both either neither such another other many much few "
    "i me my mine you your yours he him his she her hers it its we us our ours they them their theirs "
    "who whom whose which what when where why how whether whatever whoever whenever there here "
    "and or but nor so yet if unless because although though while whereas since until as than then thus "
    "of in on at to from by for with without within into onto upon about above below across after before against "
    "along among amid around behind beside besides between beyond despite during except near off out over through "
    "throughout toward towards under unlike up down via per versus vs "
    "am is are was were be been being has have had do does did can could shall should would might must not cannot "
    "also only just even still however therefore meanwhile moreover perhaps maybe now today yesterday tomorrow "
    "somebody someone something anybody anyone anything everybody everyone everything nobody nothing none "
    "yes yeah oh ah ok okay hello hi hey please thanks dear um uh"
)
CALENDAR = _words(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may june july august "
    "september october november december jan feb mar apr jun jul aug sep sept oct nov dec christmas easter"
)
NUMBERS = _words("one two three four five six seven eight nine ten eleven twelve twenty several most")
# Titles that are written with a full stop.
ABBREVIATIONS = _words(
    "mr mrs ms mx messrs dr drs prof rev fr st sen sens rep reps gov govs pres sec amb atty supt hon rt gen col lt maj "
    "capt cpt cmdr cdr sgt cpl pvt adm brig det insp mme mlle msgr"
)
# Words that lengthen a title: Vice President, Prime Minister, First Lady.
TITLE_PREFIXES = _words("vice prime first chief deputy acting assistant associate majority minority grand crown rear")
PARTICLES = _words("de del della di da das dos du des van von der den ten ter la le bin ibn bint al el zu af y")
ROLES = _words(
    "son daughter wife husband widow cousin nephew niece grandson granddaughter grandfather grandmother friend "
    "colleague partner teammate rival opponent predecessor successor nominee aide guard star rookie veteran captain "
    "artist analyst owner boss pupil mentor neighbour neighbor lover ally challenger incumbent reporter columnist dear"
)
# What people do, and what is theirs.
PERSONAL_VERBS = _words(
    "said says told tells asked asks replied answered cried added explained argued argues wrote writes noted notes "
    "recalled insisted admitted believed believes thought thinks felt knew spoke speaks smiled laughed nodded sighed "
    "whispered shouted married died graduated studied testified himself herself who whom"
)
PERSONAL_NOUNS = _words(
    "father mother wife husband son daughter brother sister family parents children friend friends death life career "
    "eyes face voice hand hands mind heart words speech remarks comments childhood marriage"
)
DETERMINERS = _words("the a an this these those our their its my your his her every each another no")
PLACE_PREPOSITIONS = _words("in at near into across throughout outside inside around within")
PLACE_NOUNS = _words(
    "city town village state province county district region island capital port north south east west"
)
COMPANY_NOUNS = _words("shares stock spokesman spokeswoman spokesperson employees executives officials ceo subsidiary")
LEGAL_FORMS = _words("inc corp co ltd llc llp plc gmbh ag sa nv pty incorporated limited")
ORGANISATION_HEADS = LEGAL_FORMS | _words(
    "company corporation group holdings partners associates industries enterprises technologies systems motors "
    "airlines airways bank insurance capital securities communications entertainment pharmaceuticals laboratories labs "
    "studios records press media news times post journal tribune herald gazette magazine network broadcasting "
    "university college school academy institute institution seminary conservatory hospital clinic museum library "
    "foundation fund trust society association federation union league alliance coalition organization organisation "
    "club fc orchestra party committee commission council board bureau agency authority administration department "
    "ministry office service services court congress senate parliament assembly legislature government cabinet caucus "
    "army navy force forces corps police nations church reserve exchange"
)
# Heads that name an organisation only with "for" or "of": Center for Public Integrity.
WEAK_HEADS = _words("center centre house chamber")
LONE_ORGANISATIONS = _words("congress senate parliament pentagon kremlin treasury reuters")
THING_HEADS = _words(
    "street st avenue ave road rd boulevard drive highway square park garden gardens bridge station airport harbor "
    "harbour arena stadium center centre building tower palace castle abbey cathedral chapel temple hotel theatre "
    "theater city town village county province district region state states republic kingdom empire island islands "
    "isles river lake sea ocean bay gulf coast beach valley mountain mountains hills heights falls springs desert "
    "peninsula canal canyon creek act bill amendment treaty war revolution award awards prize medal cup trophy games "
    "festival day week show conference convention program programme project plan era age dynasty"
)
THING_OPENERS = _words("mount mt lake fort port cape san santa los las new north south east west hurricane operation")
REGIONS = _words(
    "africa america americas antarctica asia europe oceania arctic atlantic pacific caribbean mediterranean britain "
    "england scotland wales korea russia holland persia siberia scandinavia earth us usa uk ussr dc"
)
