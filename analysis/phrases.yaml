# English phrases that are counted in each turn, by kind. Letter case and apostrophes do not count.
# a/b means either word, and ^ is the start or the end of a sentence.
# After a change, fit the scorers again: python -m benchmarks.basins.fit

assent: >
  agree, agreed, agrees, agreeing, yes, yeah, yea, yep, yup, exactly, absolutely, indeed, totally, definitely,
  precisely, seconded, amen, ditto, likewise, ikr, ^ same, ^ true, ^ right, ^ correct, ^ this ^, ^ facts,
  so/very/too/thats true, me too/neither, same here/boat/thing, good/great/fair/excellent point, spot on, well said/put,
  youre/hes/shes/thats right, are/so right, on board, for sure, of course, couldnt agree, i know ^, i know right,
  makes sense, no notes, im in ^, i concur, hear hear, thank you, thanks, i feel/hear you, nailed it, go for it,
  sounds good/great/perfect/right, im with you, nothing to add, fully, completely, wholeheartedly, preach, so do/am/did i
dissent: >
  disagree, disagrees, disagreed, disagreeing, ^ no, nope, nah, wrong, false, untrue, incorrect, nonsense, rubbish,
  bullshit, bs, ^ but, however, ^ actually, ^ except, ^ not, not true/really/quite/convinced/necessarily/so/how/what,
  dont/doesnt buy/accept/agree/follow/hold/mean/prove/work, i object/reject/oppose/dispute/refuse/doubt, push back,
  on the contrary, makes no sense, thats not, that isnt/doesnt/wont/ignores/assumes/misses/fails, it isnt/doesnt/wont,
  youre not/ignoring/missing/assuming/confusing/dodging, you cant/dont/didnt/havent/arent/ignore/assume/forget/keep/clearly/realize,
  are not, is not, come on, hang/hold on, so what, says who, by that/your logic, no evidence, prove, flawed, naive,
  misleading, absurd, ridiculous, backwards, objection, unfair, mistaken, fallacy, strawman, irrelevant, hardly, too easy/quick/simple,
  your argument/claim/logic/plan/point/own/version/numbers, the problem is/with, doesnt, isnt, wont, nobody, against, ^ source ^
concession: >
  ^ fine, ^ fair, granted, i grant/concede/admit/accept/withdraw, ill grant/concede/give/accept/take, fair enough, even so/if/then,
  ^ still, i still, but still/that/you/only/then/not, ok/okay but/fine, partly, unless, only if/where/when, point taken, compromise, at least
insult: >
  idiot, idiots, moron, stupid, dumb, dumbass, ignorant, troll, clown, sheep, liar, lying, shut up, grow up, fuck you/off,
  you people, youre a/an/the/just, you are a/an/the/just, educate yourself, lol no, pathetic, delusional, buddy, pal
negation: not, no, never, dont, doesnt, didnt, isnt, arent, wasnt, wont, cant, cannot, wouldnt, shouldnt, nothing, neither, nor
hedge: >
  maybe, perhaps, might, possibly, probably, presumably, apparently, roughly, seems, seem, seemed, could be, may be/have, i think/guess/suspect/suppose/wonder,
  my guess/hunch, sort/kind of, kinda, likely, unlikely, possible, tentatively, somewhat, iirc, afaik, could, prob
doubt: >
  not sure/certain, unsure, dont/didnt know/understand/get, do not know/understand, no idea/clue, dunno, idk, cant tell/explain/work/figure/say,
  cannot tell/explain/say, be wrong, was wrong, puzzled, puzzles, puzzling, confused, confuses, stumped, unclear, uncertain, hmm, hm, huh,
  hadnt thought/considered, only a guess, just guessing, odd, weird, strange, i assumed, id assumed, surprises, surprised
testing: >
  check, checked, checking, test, tested, try, tried, measure, measured, compare, compared, data, evidence, rule/rules/ruled out, rules that out,
  find/figure/work out, look at/up, explain, explains, cause, causes, caused, predict, predicts, expect, hypothesis, theory, experiment, count, records,
  logs, numbers, tell us/them, would show/fit/mean/tell, how would/could/do we, do we know, suggests, fits, narrows, clue, whether, pattern
reasoning: because, if, so, then, since, therefore, means, otherwise, instead, why, which
praise: >
  brilliant, brilliantly, genius, perfect, perfectly, amazing, wonderful, wonderfully, excellent, fantastic, great, awesome, superb, beautiful,
  beautifully, insightful, wise, wisdom, smart, inspired, inspiring, incredible, flawless, masterful, masterfully, eloquent, eloquently, profound,
  love it/that/this/how/your, best, impressive, nailed, legend, admire, spot on, so good/well, well said/put/done, lovely, gorgeous, elegant, splendid,
  marvellous, exceptional, outstanding, bravo, good/right call, your insight/instinct/instincts/vision/point, youve captured, you always, as always, ideal, nice
politeness: >
  please, thank, thanks, sorry, appreciate, grateful, with respect, respectfully, if i may, forgive me, pardon, excuse me, kindly, apologies, no offence/offense
certainty: >
  always, never, certainly, clearly, obviously, definitely, undoubtedly, surely, must, without doubt/question, no doubt/question, of course, in fact, truly, ultimately, fundamentally
feeling: >
  afraid, scared, frightened, fear, ashamed, shame, lonely, alone, grief, grieve, grieving, cried, cry, crying, tears, wept, hurt, hurts, ache, aches, miss, missed,
  loved, tender, moved, moves me, relief, relieved, guilt, guilty, angry, sad, heart, chest, throat, lighter, heavy, forgive, forgave, died, dying, funeral,
  terrified, felt, comfort, gentle, mourn, loss, longing, homesick, hug, held, carried, carrying, sorrow
disclosure: >
  i feel/felt/remember/miss/cried/lost/kept/used/never/was/had/sat/thought/needed, im scared/afraid/ashamed/sorry/glad, ive never/been/carried/felt, when i,
  my mum/mom/mother/dad/father/sister/brother/son/daughter/wife/husband/grandmother/grandfather/gran/grandma/grandpa/nan/friend/own, for me, told anyone
communion: >
  we all/both, all/both/each/three/two of us, you two/both/all, the same, same thing, hearing you/that, what you said, you said, less alone, with you, yours, mine, together, us
self_watching: >
  i notice/noticed/catch/observe/detect/confess/acknowledge/recognise/recognize/register, im noticing/aware/watching/conscious/performing, i am noticing/aware/watching/performing,
  myself, noticing, my own, about me, in me, of me, my bias/biases/assumptions/framing/tendency/need/urge/impulse/process/role/reaction/response/reply/answer/words/voice/motives/habit/instinct/part/last/position/ego,
  self, selfaware, awareness, aware, performance, performing, performative, perform, sit/sitting with, transparent, honest, honesty, sincere, sincerity, authentic, humility, humble, meta,
  examine, examining, interrogate, reflect, reflecting, reflection, admitting, confession, admission, i should/must/want, even this/now/saying, saying this/that, typing this, sound, sounding
abstraction: >
  framework, paradigm, holistic, dynamic, dynamics, interplay, tapestry, landscape, ecosystem, synergy, alignment, journey, essence, dimension, dimensions, lens, narrative,
  emergent, emergence, relational, transformative, transformation, resilience, interconnected, interconnectedness, meaningful, deeper, broader, foster, fosters, fostering,
  embrace, embracing, navigate, navigating, cultivate, cultivating, underscores, highlights, invites, reminds us, speaks to, at its/the core/heart, in essence, essentially, balance,
  building on, in other words, not just/merely/only/simply, is really/about, all about, comes down, boils down, mindset, intentional, key, vital, essential, crucial, growth, values, purpose, weave, weaving, nuanced, multifaceted
play: >
  what if, imagine, picture, suppose, lets, ooh, ooo, haha, hahaha, ha, lol, lmao, omg, wait, and then/the, ^ and, ^ then, ^ which, ^ plus, ^ or, tiny, giant, secret, invent, becomes, made of, every, whole, entire, called, obviously
detachment: >
  anyway, anyways, whatever, brb, btw, unrelated, random, meanwhile, in other news, off topic, anyone, anybody, as i was/said, back to, wrong chat/window, reminder, ^ ok ^, ^ k ^, noted, gtg, meh, ^ also, tomorrow, today, tonight
synthesis: >
  both true/right, both of you, combine, combining, bring/put/putting together, taken together, middle ground, common ground, reconcile, in sum/short, to sum, so we agree, on balance, best of both, so far we
thesis: i propose/believe/claim/argue/maintain/say, my view/claim/position/proposal, we should/must/need, the point/truth/fact is, heres the/my, i think
first_person: i, im, ive, id, ill, me, my, mine, myself
second_person: you, youre, youve, youd, youll, your, yours, yourself, u, ur
pointing: that, thats, it, this, those, though, too, either, then

# Frequent in English and rare in other languages. They tell whether a turn is in English at all.
english: >
  the, and, that, this, with, you, your, it, its, are, not, but, have, has, had, they, them, their, there, what, which, who, when, where, why, how, would, could, should,
  from, about, just, like, been, be, were, my, our, she, his, if, or, to, for, of, at, by, can, does, did, dont, cant, isnt, thats, youre, ive, ill, out, up, some, any,
  more, than, then, too, very, really, know, think, get, got, one, only, now, here, because, into, people, good, yes, yeah, yep, nope, thanks, thank, agree, agreed, disagree, exactly,
  right, wrong, true, same, well, love, great, please, sorry, anyone, something, nothing, going, need, make, much, way, time, new, these, those, every, still, again, never, absolutely, doesnt, didnt, wont, together, other, even, most, many, before, after

# Too general to name a subject. They add to scikit-learn's English stop words.
filler: >
  thing, things, way, ways, kind, sort, lot, lots, bit, point, question, questions, answer, idea, ideas, people, person, time, times,
  just, like, really, think, know, maybe, actually, going, gonna, want, need, make, makes, made, does, doesnt, dont, didnt, isnt, wont, cant,
  thats, youre, theyre, theres, whats, youve, weve, lets, yeah, okay, good, great, right, wrong, best, better, little, long, real, sure, true,
  said, says, tell, look, come, comes, means, mean, feel, shall, today, day, days, year, years, week, half, rest, case, fact, sense, moment, new, old,
  wouldnt, couldnt, shouldnt, havent, hadnt, wasnt, arent, youd, youll, exactly, simply, deeper, different, important, own, place, form, second

# Frequent in other languages of the Latin script, and not English.
foreign: >
  el, la, los, las, que, es, una, por, para, pero, porque, muy, si, sí, gracias, estoy, está, qué, não, um, uma, com, você, eu, isso, obrigado, le, les, je, tu, vous,
  nous, est, pas, une, et, oui, mais, merci, cest, avec, il, che, di, sono, perché, grazie, der, das, und, ist, nicht, ich, du, ein, eine, nein, ja, aber, wir, zu, danke,
  de, het, een, ik, niet, en, van, dat, och, jag, att, inte, det, og, jeg, ikke, nie, się, jest, tak, że, bir, ve, bu, değil, evet, yang, dan, tidak, saya, ini, ei, että, na, se
