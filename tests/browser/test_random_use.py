from live import running_server
from monkey import Monkey

ADDRESSES = [
    "/?n=49&noise=0.2&third=power",
    "/?dimension=1&n=12&baselines=on",
    "/kernels?view=mercer&kernel=matern32",
]


def test_random_actions_leave_no_error_and_no_stale_picture(new_tab, tmp_path):
    # A server of its own, so that the talks and sweeps of other tests do not change its course.
    with running_server(tmp_path) as server:
        tabs = [new_tab(server.url).open(address) for address in ADDRESSES]
        monkey, fresh = Monkey(tabs, 3, ADDRESSES), new_tab(server.url)
        verdicts = []
        for _ in range(2):
            for _ in range(16):
                monkey.act(patient=True)
            verdicts += [monkey.stale_parts(tab, fresh) for tab in tabs]
        for tab in [*tabs, fresh]:
            tab.close()
    assert server.log.read_text() == ""
    assert [verdict for verdict in verdicts if verdict] == []
    assert [] in verdicts
