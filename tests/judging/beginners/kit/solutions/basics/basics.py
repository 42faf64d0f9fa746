from collections import Counter


def search(x, seq):
    return sum(item < x for item in seq)


def remove_repeats(lst):
    return list(dict.fromkeys(lst))


def sort_by_age(people):
    return sorted(people, key=lambda person: -person[1])


def top_k(lst, k):
    return sorted(lst, reverse=True)[:k]


def count_words(text):
    return dict(Counter(text.lower().split()))


def count_digits(n):
    return len(str(n))
