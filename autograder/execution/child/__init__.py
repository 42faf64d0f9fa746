"""What runs inside the student's process. Nothing here is trusted once their code has run.

The *host* is the trusted process that sends the requests. A *target* is a function, class or
constant that the exercise asks for, and its *home* is the stub module that should define it.
A *stand-in* is the reference's version of a target, used in place of the student's.
"""
