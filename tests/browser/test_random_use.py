from monkey import Monkey

ADDRESSES = ["/?n=49&noise=0.2&third=power", "/kernels?view=mercer&kernel=matern32"]


def test_random_actions_leave_no_error_and_no_stale_picture(new_tab):
    tabs = [new_tab().open(address) for address in ADDRESSES]
    monkey, fresh = Monkey(tabs, 1, ADDRESSES), new_tab()
    verdicts = []
    for _ in range(3):
        for _ in range(12):
            monkey.act()
        verdicts += [monkey.is_stale(tab, fresh) for tab in tabs]
    assert True not in verdicts
    assert False in verdicts
