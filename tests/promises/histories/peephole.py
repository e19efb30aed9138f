"""Shows what the API server made of a write before admission, which is what it would store with no webhook."""

from pathlib import Path

from webhook.core.json.values import loads


class Peephole:
    """Keeps the reviews of each object in `folder`. A dry run beside each write would cost half as much again."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)

    @property
    def prelude(self):
        """For `serve_command`."""
        root, call = str(Path(__file__).parents[3]), f"Peephole({str(self.folder)!r}).install()"
        return f"import sys; sys.path.append({root!r})\nfrom {__name__} import Peephole\n{call}"

    def forget(self, name):
        (self.folder / name).unlink(missing_ok=True)

    def objects(self, name, side="object"):
        """One for each call. The API server calls again if it first took a stale object from its cache."""
        return [loads(line)["request"][side] for line in (self.folder / name).read_bytes().splitlines()]

    def install(self):
        """In the server's process, before it starts."""
        from webhook import server

        server._cooperate()
        from webhook.server.reviews import Reviewer

        answer = Reviewer.answer

        def keep_and_answer(reviewer, read, *more):
            body = read()
            with (self.folder / loads(body)["request"]["name"]).open("ab") as file:
                file.write(body.strip() + b"\n")
            return answer(reviewer, lambda: body, *more)

        Reviewer.answer = keep_and_answer
