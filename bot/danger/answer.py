"""What Circle says to a person in danger. It is fixed, so that it needs no model and cannot go wrong."""

DIRECTORY = "https://findahelpline.com"

ANSWERS = {
    "en": (
        "That sounds serious, and I'm glad you said it. I'm only a program, so I can't give the help that "
        "this needs, but people can. If anyone's life or safety is at risk right now, please call your "
        "emergency number (112, 911 or 999), even if they seem fine. To talk to someone, free and in "
        "confidence, find a helpline near you at {directory}. If you can, tell someone you trust, and don't "
        "stay alone with this."
    ),
    "es": (
        "Eso suena serio, y has hecho bien en contarlo. Solo soy un programa y no puedo dar la ayuda que "
        "hace falta, pero hay personas que sí. Si la vida o la seguridad de alguien corre peligro ahora, "
        "llama al número de emergencias (112 o 911), aunque parezca estar bien. Para hablar con alguien, "
        "gratis y en confianza, busca una línea de ayuda en {directory}. Si puedes, cuéntaselo a alguien de "
        "confianza y no te quedes a solas con esto."
    ),
    "de": (
        "Das klingt ernst, und es ist gut, dass du es sagst. Ich bin nur ein Programm und kann nicht so "
        "helfen, wie es nötig wäre, aber Menschen können es. Wenn gerade ein Leben oder die Sicherheit von "
        "jemandem in Gefahr ist, wähle bitte den Notruf (112), auch wenn es harmlos wirkt. Jemanden zum "
        "Reden, kostenlos und vertraulich, findest du unter {directory}. Sag es, wenn du kannst, einem "
        "Menschen, dem du vertraust, und bleib damit nicht allein."
    ),
    "fr": (
        "Cela semble grave, et tu as bien fait d'en parler. Je ne suis qu'un programme et je ne peux pas "
        "apporter l'aide qu'il faut, mais des personnes le peuvent. Si la vie ou la sécurité de quelqu'un "
        "est en danger maintenant, appelle le numéro d'urgence (112 ou 911), même si tout semble aller bien. "
        "Pour parler à quelqu'un, gratuitement et en toute confiance, trouve une ligne d'écoute sur "
        "{directory}. Si tu peux, préviens une personne de confiance et ne garde pas cela pour toi."
    ),
}


def answer(writers_language: str | None, rooms_language: str, contacts: str | None) -> str:
    """In the first of the two languages that there are words for. `contacts` are the community's own."""
    language = next((each for each in (writers_language, rooms_language) if each in ANSWERS), "en")
    return "\n".join(filter(None, [ANSWERS[language or "en"].format(directory=DIRECTORY), contacts]))
