import asyncio

from bot.models import Priority
from bot.models.queue import Queue


async def test_answers_go_first_and_otherwise_first_come_is_first_served():
    queue, order = Queue(1), []

    async def call(name, priority):
        async with queue.slot(priority):
            order.append(name)

    async with queue.slot(Priority.TALK):
        waiting = [
            ("chore", Priority.CHORE),
            ("a", Priority.TALK),
            ("b", Priority.TALK),
            ("answer", Priority.ANSWER),
        ]
        tasks = [asyncio.create_task(call(*each)) for each in waiting]
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    assert order == ["answer", "a", "b", "chore"]


async def test_a_flood_of_answers_does_not_starve_the_talk():
    queue, order = Queue(1), []

    async def calls(name, priority, count):
        for _ in range(count):
            async with queue.slot(priority):
                order.append(name)
                await asyncio.sleep(0)

    await asyncio.gather(
        *(calls("answer", Priority.ANSWER, 100) for _ in range(3)), calls("talk", Priority.TALK, 1)
    )
    assert order.index("talk") <= Priority.TALK + 4


async def test_an_answer_takes_the_slot_of_a_chore():
    queue = Queue(1)

    async def chore():
        async with queue.slot(Priority.CHORE):
            await asyncio.Event().wait()

    running = asyncio.create_task(chore())
    await asyncio.sleep(0)
    async with queue.slot(Priority.ANSWER):
        assert running.cancelled()


async def test_cancelled_calls_leak_no_slot():
    queue, active, most = Queue(2), 0, 0

    async def call():
        nonlocal active, most
        async with queue.slot(Priority.TALK):
            active += 1
            most = max(most, active)
            try:
                await asyncio.sleep(0)
            finally:
                active -= 1

    tasks = [asyncio.create_task(call()) for _ in range(30)]
    for task in tasks[::2]:
        await asyncio.sleep(0)
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    assert most == 2
    async with queue.slot(Priority.TALK), queue.slot(Priority.TALK):
        assert active == 0
