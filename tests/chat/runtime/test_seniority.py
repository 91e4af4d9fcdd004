import asyncio

import pytest

from chat.runtime import loop, seniority


def test_a_turn_that_queues_again_goes_before_later_arrivals():
    places, served = seniority.Places(1), []

    async def turn(name):
        seniority.arrive()
        for _ in range(2):
            await places.take(60)
            served.append(name)
            await asyncio.sleep(0)
            places.give_back()

    async def crowd():
        await asyncio.gather(*map(turn, "abcd"))

    loop.wait(crowd())
    assert "".join(served) == "ababcdcd"


def test_no_place_is_lost_to_a_waiter_that_times_out_or_is_cancelled_as_it_is_served():
    async def scene():
        places = seniority.Places(1)
        await places.take(60)
        with pytest.raises(TimeoutError):
            await places.take(0)
        leaving = asyncio.create_task(places.take(60))
        await asyncio.sleep(0)
        places.give_back()
        leaving.cancel()
        await asyncio.wait([leaving])
        await places.take(0)
        with pytest.raises(TimeoutError):
            await places.take(0)

    loop.wait(scene())
