# Circle's settings. Each is shown with its default: remove the '# ' before one to change it.
# Secrets such as DISCORD_TOKEN belong in the environment or in .env, never here.

## ensemble or classic. Settings in this file override it.
# preset:

## The store, logs and saved secrets.
# data_dir: "data"

## The language model.
model:
  ## ollama, openai or embedded. auto: Ollama if it answers, else embedded.
  # backend: "auto"
  ## Unset: qwen3:4b-instruct on Ollama, SmolLM2-360M-Instruct embedded.
  # name:
  ## The server. Unset: OLLAMA_HOST or local Ollama. For openai, end it with /v1.
  # url:
  ## The variable that holds an openai server's key.
  # api_key_env: "OPENAI_API_KEY"
  ## The context window.
  # context_tokens: 4096
  ## A typical reply's limit; traits vary it.
  # reply_tokens: 130
  ## A reply that takes longer is given up.
  # deadline_seconds: 180.0
  ## Calls that one server is sent at a time.
  # parallel: 1
  ## How long Ollama keeps a model loaded; -1: ever.
  # keep_alive_minutes: 60
  ## Use pauses to fill the server's cache. Off if you pay by the token.
  # warm_up: true

## Who takes part.
cast:
  ## seven, classic, or a folder of your own persona files.
  # folder: "seven"
  ## Names of the personas who take part. Empty: all.
  # members: []
  ## Whether the Big Five traits set sampling.
  # personality: true
  ## Per persona: model, mass, position, talkativeness. As in {Luma: {model: llama3.2}}.
  # personas: {}

## What keeps the talk worth reading.
voices:
  ## Give each turn a move, and step in when the talk goes stale.
  # steering: true
  ## Try once more when a draft is usable but weak.
  # soft_retries: true
  ## Find earlier turns of the room that bear on a question.
  # recall: true
  ## Personas reflect when a dialogue ends, and draw on it later.
  # journals: true

## Defaults for every room; /settings changes one.
room:
  ## open, or mentions: personas speak only when addressed or provoked.
  # mode: "open"
  ## Least time between the circle's own turns.
  # pace_seconds: 8.0
  ## Quiet after a person writes before the circle joins in.
  # settle_seconds: 4.0
  ## Turns that a provocation buys.
  # provoke_turns: 21
  ## Turns that continue buys.
  # continue_turns: 7
  ## The most turns a member may ask for.
  # member_turns: 21
  ## Turns by others after a mention is answered.
  # follow_up_turns: 1
  ## Turns after a message that addresses nobody.
  # reaction_turns: 2
  ## The silence that ends a dialogue.
  # silence_minutes: 30.0
  ## The room's time zone, such as Europe/Lisbon.
  # timezone: "UTC"
  ## daily, weekly (on Mondays) or off.
  # digest: "daily"
  ## When the digest of the day or week before is posted.
  # digest_time: "04:00:00"
  ## The room that gets the digest. Unset: the same room.
  # digest_room:

## Who may use which chat command.
commands:
  ## Moderators' commands that anyone may use: [inject].
  # open_to_members: []

## Matrix: see docs/matrix.md.
matrix:
  ## Who else may invite the circle to a room, as in ["@ada:example.org", "*:example.org"].
  # inviters: []
  ## The power level from which a member counts as a moderator.
  # moderator_level: 50
  ## For set-up: account names other than the persona's, as in {Luma: luma9, Circle: bot}.
  # accounts: {}

## Files in data_dir/logs, appended as people talk.
logs:
  ## full.log: each prompt, raw reply and cleaned reply.
  # full: false
  ## chat.log: only what was said.
  # chat: false
  ## turns.csv: Agent, Turn, Timestamp, Utterance, TopicInterest, Tone.
  # csv: false

## The force model: see docs/forces.md.
forces:
  ## meaning: homes are embeddings. line: positions are numbers.
  # space: "meaning"
  ## Gravity: the dial from distinct voices to groupthink.
  # G: 0.1
  ## Softens the pull between close bodies.
  # epsilon: 1.0
  ## The time that one turn takes.
  # dt: 0.1
  ## Draws a body back to its home.
  # spring: 3.0
  ## Slows a body down.
  # drag: 2.0
  ## Standard deviation, per turn.
  # position_noise: 0.003
  ## Standard deviation, per turn.
  # tone_noise: 0.01
  ## Tone gained per unit of velocity along the topic axis.
  # tone_coupling: 3.0
  ## A persona's message, times its speaker's mass.
  # turn_mass: 14.0
  ## A person's message or an injection.
  # human_mass: 24.0
  ## The share of its mass a message keeps after each newer one.
  # fade: 0.3
  ## Repeats a run. Unset: each dialogue draws one.
  # seed:
  ## The topic axis from -1 to 1. These words also give it its direction.
  # subjects:
  #   - science
  #   - evidence and measurement
  #   - technology
  #   - costs and practical effects
  #   - rules and institutions
  #   - everyday life
  #   - culture and stories
  #   - ethics
  #   - philosophy
  ## Tone from -1 to 1.
  # moods: ["calm", "thoughtful", "curious", "animated", "impatient", "angry"]

## Places messages by meaning.
embedding:
  ## A sentence-transformers model or folder.
  # model: "sentence-transformers/all-mpnet-base-v2"
