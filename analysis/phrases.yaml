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
# Aimed at the person, not the point. One such phrase counts however long the turn, so none may be common in civil talk.
attack: >
  idiot, idiots, idiotic, idiocy, moron, morons, moronic, imbecile, cretin, dumbass, asshole, arsehole, jackass, jerk, prick, twat, wanker, bastard, bitch, dickhead, scum, scumbag,
  loser, losers, clown, clowns, fool, fools, coward, liar, liars, hypocrite, hypocrites, hypocritical, bigot, bigoted, bully, bullying, bullied, crank, lunatic, psycho, braindead, brainwashed,
  troll, trolls, trolling, shill, fanboy, zealot, fanatic, scammer, snob, pathetic, delusional, clueless, incompetent, incompetence, ignorant, arrogant, arrogance, pompous, smug, childish, immature,
  dishonest, dishonesty, disingenuous, insufferable, obnoxious, condescending, condescension, patronise, patronize, patronising, patronizing, laughable, drivel, rant, rants, ranting, tantrum, whining, whine,
  shut up, stfu, gtfo, grow up, get lost, get a life/grip/clue, go away, go to hell, fuck/screw/damn you, fuck/piss/sod/bugger/back off, cry more, how dare, spare me/us, mind your own, who do you think,
  you people, people like you, your ilk/kind/type/cronies/buddies/ignorance/agenda/attitude/behaviour/behavior/conduct/lies/bias/pov/obsession/nonsense/crap/bullshit/threats/accusations/insults/crusade/propaganda/stupidity,
  youre lying/stupid/dumb/blind/selfish/impossible/useless/insane/crazy/biased/rude, you are lying/stupid/dumb/blind/selfish/impossible/useless/insane/crazy/biased/rude/being, youre being,
  are you blind/deaf/stupid/dense/serious/kidding/incapable, you obviously/clearly/evidently, you know nothing, you have no idea/clue/knowledge/business/right, you dont/cant even, can you not/even read, learn to,
  educate yourself, try reading, bothered/bother to read, shame on, be ashamed, nobody asked/cares, stop lying/pretending/twisting/making/wasting/accusing/attacking/misrepresenting/pushing/reverting/removing/being/acting/playing,
  words in/into my mouth, twist/twisting my/everything, personal attack/attacks, ad hominem, name calling, bad faith, uncivil, incivility, insult, insults, insulting, insulted, rudeness, smear, slander, libel,
  accuse/accusing/accused me, baseless, harassing, harassment, stalking, hounding, sockpuppet, sockpuppets, lies
stalemate: >
  as i already/have/said/stated/told/explained, i/ive already said/told/explained/answered, i have already/told/explained/repeatedly, ive told/explained, i repeat, repeating myself/yourself/it, keep repeating,
  once again, yet again, again and again, over and over, how many times, for the last/third/fourth/umpteenth time, in circles, you keep/always/never/still/refuse/ignored/continue, youve always/never, refusing to, still waiting,
  waste of, wasting my/our/everyones/everybodys, no point talking/arguing/discussing, im done/finished/sick/tired, i am done/finished/sick/tired, nothing further/more to, end of discussion/story, thats final, like it or not,
  ^ whatever, ^ typical, as usual, reported you/it, report/reporting you, be blocked/banned/reported/reporting, youre banned/blocked, edit war/warring, vandalism, disruptive, dont dare, leave me alone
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
greeting: >
  hi, hello, hey, hiya, yo, gm, gn, ^ morning, ^ evening, good morning/evening/night/luck, welcome, bye, cya, see you, thanks, thank you, thx, ty, ta, cheers, np, no problem/worries, please, pls, sorry, ok, okay, cool, congrats
practical: >
  how do/can i, how to/much/long, where is/do/can, what time, is there a/an/any, can you/i/someone/somebody/we, could you/someone/somebody, do you have/know, i need/have/got/tried/want, ill, will do, you can/need, need to, have to,
  works, worked, working, use, using, help, link, send, sent, bring, book, booked, order, done
synthesis: >
  both true/right, both of you, combine, combining, bring/put/putting together, taken together, middle ground, common ground, reconcile, in sum/short, to sum, so we agree, on balance, best of both, so far we
thesis: i propose/believe/claim/argue/maintain/say, my view/claim/position/proposal, we should/must/need, the point/truth/fact is, heres the/my, i think
first_person: i, im, ive, id, ill, me, my, mine, myself
second_person: you, youre, youve, youd, youll, your, yours, yourself, u, ur
pointing: that, thats, it, this, those, though, too, either, then

# Too general to name a subject. They add to scikit-learn's English stop words.
filler: >
  thing, things, way, ways, kind, sort, lot, lots, bit, point, question, questions, answer, idea, ideas, people, person, time, times,
  just, like, really, think, know, maybe, actually, going, gonna, want, need, make, makes, made, does, doesnt, dont, didnt, isnt, wont, cant,
  thats, youre, theyre, theres, whats, youve, weve, lets, yeah, okay, good, great, right, wrong, best, better, little, long, real, sure, true,
  said, says, tell, look, come, comes, means, mean, feel, shall, today, day, days, year, years, week, half, rest, case, fact, sense, moment, new, old,
  wouldnt, couldnt, shouldnt, havent, hadnt, wasnt, arent, youd, youll, exactly, simply, deeper, different, important, own, place, form, second
