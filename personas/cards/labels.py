"""The labels under which cards list things, as in "Occupation: pilot"."""

import re
from typing import Literal

Kind = Literal[
    "calling", "summary", "interests", "temperament", "manner", "looks", "vitals", "setting", "other"
]

_WORDS: dict[Kind, str] = {
    "calling": "occupation|profession|job|role|class|title|职业|身份|職業",
    "summary": "description|summary|overview|about|bio|biography|background|backstory|history|persona|"
    "简介|背景",
    "interests": "(?:dis)?likes?|loves?|hates?|interests?|hobby|hobbies|skills?|abilities|goals?|expertise|"
    "knowledge|passions?|values|beliefs|喜欢|喜好|爱好|兴趣|趣味",
    "temperament": "personality|traits?|mind|temperament|behaviou?r|quirks|habits|flaws|fears|性格",
    "manner": "speech|voice|accent|tone|style|mannerisms|说话方式|口調",
    "looks": "appearance|body|looks|features|hair|eyes?|skin|height|weight|build|outfit|attire|clothes|"
    "clothing|外貌|外观|外見|身高|服装",
    "vitals": "name|nickname|alias(?:es)?|character|age|gender|sex|sexuality|orientation|species|race|"
    "pronouns|birthday|nationality|姓名|名字|名前|年龄|年齢|性别|性別",
    "setting": "genre|tags|scenario|setting|world|location|notes?|instructions?|info|information|details|"
    "profile|sheet|(?:example )?(?:dialogues?|dialogs?|messages)|examples?|creator|author|version",
}
# The last word tells: "Ada's personality", "Physical appearance", "Hair colour".
_LABELS = {
    kind: re.compile(rf"(?:[\w'’&-]+[ /]){{0,4}}(?:{words})(?: colou?r| patterns?)?", re.IGNORECASE)
    for kind, words in _WORDS.items()
}


def kind_of(label: str) -> Kind | None:
    """None for words that are no known label."""
    label = label.strip()
    if re.match(r"(?i)physical\b|外", label) and len(label) < 25:
        return "looks"
    return next((kind for kind, words in _LABELS.items() if words.fullmatch(label)), None)
