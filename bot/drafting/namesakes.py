"""Tells a name that is meant as a speaker's from the same word in ordinary use."""

import regex

# Words that lead into a remark. A member may be called one, and a colon after it then proves nothing.
LEAD_IN = regex.compile(
    r"(?:note|nb|p\.?s\.?|btw|fyi|tl;?dr|edit|update|example|question|answer|q|a|warning|caution|caveat|tip|hint|"
    r"reminder|remember|summary|conclusion|result|reason|problem|solution|fix|idea|thought|fact|truth|point|"
    r"rule|step|plan|goal|aim|option|source|quote|lesson|moral|verdict|translation|definition|context|status|"
    r"error|important|spoiler|bonus|pro|con|cost|price|risk|catch|proof|evidence|claim|proposal|suggestion|"
    r"correction|disclaimer|observation|prediction|hypothesis|theory|paradox|riddle|challenge|test|task|topic|"
    r"title|subject|input|output|system|human|response|reply|comment|dissent|detail|info|news|advice|"
    r"first|second|third|next|then|last|finally|also|again|however|instead|so|but|yes|no|why|how|what|"
    r"one|two|three|look|listen|imagine|consider|think|try|wait|well|now|today|here|this|simple|honestly|"
    r"nota|ejemplo|pregunta|respuesta|aviso|ojo|hinweis|beispiel|frage|antwort|achtung|fazit|"
    r"remarque|exemple|réponse|attention)s?",
    regex.IGNORECASE,
)
# What a story has someone do or say. Any other verb may be about a thing of that name: "Tala is worth…".
_ACTS = (
    r"(?:lean|sigh|smil|grin|smirk|laugh|chuckl|giggl|nod|shrug|frown|paus|blink|wink|gaz|glanc|star|peer|squint|"
    r"tilt|gestur|wav|tap|clap|bounc|twirl|fidget|scoff|snort|gasp|beam|hesitat|ponder|mus|reflect|consider|"
    r"think|believ|feel|wonder|listen|watch|notic|realis|realiz|remember|recall|decid|argu|agre|disagre|"
    r"say|repl|respond|ask|add|answer|speak|whisper|murmur|mutter|exclaim|interject|interrupt|chim|remark|"
    r"explain|suggest|propos|insist|counter|retort|continu|conclud|observ|declar|object|question|challeng|"
    r"urg|warn|emphasi[sz]|acknowledg|express|tell|want|know|sit|walk|step|kneel|pac|stroll|approach|enter|"
    r"adjust|scratch|rub|strok|sip|shak|nudg|hum|sing|breath|inhal|exhal)(?:[bdgmp]?(?:ed|ing)|e?s|ie[sd])|"
    r"note[sd] that|sees|saw|views|likes|loves|hates|prefers|cares|doubts|worries|hopes|fears|understands|"
    r"[^.!?\n]*\b(?:s?he|h(?:im|er)self)|said|thought|felt|spoke|told|knew|sat|stood|knelt|shook|leant|"
    r"would (?:say|argue|reply|ask|think)|"
    r"(?:look|turn|stand|point|jump|reach|pick|lift|move|glid|settl|shift|ris)(?:e?s|ed|ing) "
    r"(?:at|to|towards?|up|down|out|in|around|back|away|over|forward|closer|\w+ly)|"
    r"\w+ (?:his|her|their) \w+|(?:takes|took|draws|drew) an? (?:\w+ )?(?:breath|moment|sip|step|seat)|"
    r"(?:has|makes|made|raises) an? (?:\w+ )?(?:point|eyebrow|hand|question)|right|wrong|correct|silent|quiet"
)
_PARTS = (
    r"eyes?|gaze|voice|face|brow|eyebrows?|lips|smile|hands?|fingers|head|expression|tone|words|thoughts|mind|"
    r"turn|reply|response|answer|view|point|perspective|argument|question"
)
_ASIDE = r"(?:(?:\w+ly|then|just|also|now) )*"
DOES = regex.compile(rf"{_ASIDE}(?:(?:is|was) {_ASIDE}(?!\w+ed\b|said|thought))?(?:{_ACTS})\b")
OWNS = regex.compile(rf"(?:\w+ )?(?:{_PARTS})\b")
