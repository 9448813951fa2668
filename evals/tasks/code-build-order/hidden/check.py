import subprocess
import sys
import tempfile
import unittest


def order(text: str) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        return subprocess.run([sys.executable, "order.py", file.name], capture_output=True, text=True, check=False)


class Check(unittest.TestCase):
    def test_orders(self) -> None:
        for text, names in {
            "a: c\nb:\nd:\n": ["b", "c", "a", "d"],
            "\n# x: y\nb: z z # q\nb: c\na:b": ["c", "z", "b", "a"],
            "": [],
            "".join(f"n{i}: n{i + 1}\n" for i in range(3000)): [f"n{i}" for i in range(3000, -1, -1)],
        }.items():
            done = order(text)
            self.assertEqual((done.returncode, done.stdout.splitlines()), (0, names), done.stderr)

    def test_cycles(self) -> None:
        for text in ["a: a\n", "a:\nb: c\nc: d a\nd: b\n"]:
            done = order(text)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn("cycle", done.stderr)


unittest.main()
