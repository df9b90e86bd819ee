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
  ## Unset: qwen3:4b-instruct on Ollama, SmolLM3-3B embedded. Or a GGUF file.
  # name:
  ## The server. Unset: OLLAMA_HOST or local Ollama. For openai, most end in /v1.
  # url:
  ## The variable that holds an openai server's key.
  # api_key_env: "OPENAI_API_KEY"
  ## The context window.
  # context_tokens: 4096
  ## A typical reply's limit; traits vary it.
  # reply_tokens: 130
  ## A reply that takes longer is given up.
  # deadline_seconds: 180.0
  ## The first pause before a failed call is made again. Later ones grow.
  # retry_seconds: 0.5
  ## Calls that one server is sent at a time.
  # parallel: 1
  ## How long Ollama keeps a model loaded; -1: ever.
  # keep_alive_minutes: 60
  ## Whether it can see pictures. Unset: Ollama is asked; else no.
  # vision:
  ## A small model says points as found. Unset: one known to be under 7B is small.
  # small:
  ## Use pauses to fill the server's cache. Off if you pay by the token.
  # warm_up: true
  ## More fields for each request, as in {top_k: 20}. null leaves one of Circle's out.
  # extra_body: {}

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
  ## Find a question's points, and argue them. Off: a free dialogue.
  # views: true
  ## In free talk, give each turn a move, and step in if it goes stale.
  # steering: true
  ## In free talk, try once more when a draft is weak.
  # soft_retries: true
  ## Find earlier turns of the room that bear on a question.
  # recall: true
  ## Personas reflect when a dialogue ends, and draw on it later.
  # journals: true

## Defaults for every room; /settings changes one.
room:
  ## open, or mentions: personas speak only when addressed or provoked.
  # mode: "open"
  ## The room's language, such as en, es, de or fr.
  # language: "en"
  ## Earlier messages that a mention brings along. 0: none, nor what is replied to.
  # context_messages: 12
  ## Each provocation opens a thread of its own.
  # threads: false
  ## members or hosts: whose command text the bot posts, which AutoMod does not check.
  # reposts: "members"
  ## Added to Circle's answer to a person in danger: whom to turn to here.
  # help_contacts:
  ## Least time between the circle's own turns.
  # pace_seconds: 8.0
  ## Quiet after a person writes before the circle joins in.
  # settle_seconds: 4.0
  ## How long the circle waits when it has asked the people something.
  # answer_seconds: 30.0
  ## How long the polls around a debate stay open.
  # vote_seconds: 90.0
  ## The length of a reply. Unset: it follows model.reply_tokens.
  # reply_words:
  ## Turns that follow a provocation.
  # provoke_turns: 12
  ## Turns that continue adds.
  # continue_turns: 7
  ## The most turns a member may ask for.
  # member_turns: 21
  ## Turns by others after a mention is answered.
  # follow_up_turns: 1
  ## Turns after a thought that is put to the whole room.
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

## Councils: see docs/council.md.
council:
  ## Levels of the tree, the integrator's included.
  # depth: 2
  ## Members below each parent. Seven fill 3 x 2 or 2 x 6.
  # children: 3
  ## personas, or perspectives: eight plain angles such as analytical.
  # members: "personas"
  ## Your own angles, which then replace the members.
  # perspectives: []
  ## The persona who writes the answer. Unset: the most conscientious.
  # integrator:
  ## Rounds at most.
  # max_rounds: 3
  ## It stops when two rounds' answers are this alike. Unset: 0.85 for jaccard, and a calibrated value for embedding.
  # convergence_threshold:
  ## jaccard (shared words) or embedding (meaning), for the report and stopping.
  # similarity: "jaccard"
  ## Another similarity for stopping than for the report.
  # stop_similarity:
  ## Parents advise their children between rounds.
  # downward_signals: true
  ## On hearing their siblings, members maintain, stay balanced or integrate.
  # lateral_pressure: "balanced"
  ## Passes of self-critique at the end.
  # strange_loop_count: 0
  ## Instructions for one more pass, the last.
  # domain_instructions: ""
  ## The length asked of a member's reply.
  # words: 60
  ## Model calls that one council may make, retries included.
  # max_calls: 1000
  ## The same, for a council convened in a room.
  # chat_calls: 100
  ## Repeats a run. Unset: each draws one.
  # seed:

## What a person, a room and a day may use.
limits:
  ## Off lifts every limit below. Tokens are still counted.
  # enabled: true
  ## The stretch of time over which rates are counted.
  # minutes: 5.0
  ## Mentions and costly commands from one person in that time, in all rooms.
  # person_requests: 40
  ## The same, from everyone in one room.
  # room_requests: 150
  ## Other messages, edits and commands from one person in that time.
  # person_messages: 150
  ## One person's messages that may wait for an answer.
  # person_waiting: 5
  ## The same, from everyone in one room.
  # room_waiting: 25
  ## The same, in all rooms together.
  # total_waiting: 500
  ## Tokens that models may read and write in a day. null: no limit.
  # daily_tokens: 20000000
  ## The same, for one room.
  # room_daily_tokens: 10000000
  ## The share of the smaller of those two that one member may use.
  # person_share: 0.25

## What is read: see docs/community.md.
reading:
  ## Fetch the public web pages that people link to when they ask.
  # links: false

## How long words are kept: see docs/privacy.md.
privacy:
  ## Messages older than this are erased for good. Unset: kept.
  # retention_days:
  ## The address of your privacy policy, which help and enable show.
  # policy_url:
  ## A room that is deleted, or that Circle is removed from, is erased after this.
  # removal_days: 7.0
  ## After erasures, a large store is compacted at most this often.
  # compact_hours: 24.0

## The research console: see docs/console.md.
console:
  ## Where it listens.
  # host: "127.0.0.1"
  ## 0: any free port.
  # port: 8765
  ## Other names it is reached by, as behind a proxy.
  # hosts: []
  ## What the personas call you there.
  # name: "You"

## Discord: see docs/discord.md.
discord:
  ## Ids of servers where others than the bot's owner may enable it, as in [1234567890].
  # servers: []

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
  ## Who speaks: forces, or for comparison round_robin or weighted (by chance).
  # scheduler: "forces"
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
  ## The question, which never fades.
  # question_mass: 8.0
  ## The strongest point that is still unsaid or unanswered.
  # point_mass: 8.0
  ## Times gravity: how allies attract and opponents repel. 0: not at all.
  # sides: 8.0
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
  ## The same, for rooms whose language is not English.
  # multilingual: "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
  ## The inference model that tells a debate's sides. null: only personas' turns get one.
  # sides: "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
