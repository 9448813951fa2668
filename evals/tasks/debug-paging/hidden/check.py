import random
import unittest

from feed import Post, page


class Check(unittest.TestCase):
    def test_each_post_shows_once(self) -> None:
        chance = random.Random(1)
        for count in range(40):
            posts = [Post(n, chance.choice([0, 9, 10, 99, 100])) for n in chance.sample(range(200), count)]
            want, size = sorted(posts, key=lambda post: (-post.time, -post.id)), chance.randint(1, 5)
            seen, cursor = page(posts, size)
            while cursor is not None and len(seen) <= count:
                self.assertIsInstance(cursor, str)
                posts = [post for post in posts if post != seen[-1]] + [Post(1000 + len(seen), 500)] * (count % 2)
                more, cursor = page(posts, size, cursor)
                self.assertTrue(more, "a page is empty")
                seen = seen + more
            self.assertEqual(seen, want)


unittest.main()
