"""How jobs say what they are doing."""

from runtop.parsers.notices.sign import Sign

ACTIVITIES = (
    Sign(
        "finished",
        "training|trainer.fit|ion done|epochs completed",
        r"(?<!after )(?<!until )(?<!when )(?<!once )\b(?:pre-?)?training (?:is |has |was |successfully )?"
        r"(?:finished|completed?|done|ended)\b(?!\W+(?:for |of )?(?:epoch|step|fold|\d+ ?%))"
        r"|\b(?:finished|done|completed|end of) training\b(?! (?:for |of |on )?(?:epoch|step|batch|iter"
        r"|the token))"
        r"|\[after training is done\]|Trainer\.fit\W+stopped|\boptimization done\b|\d epochs completed in"
        r"|(?:^|\s)(?:total )?training time:? \d+(?: days?, \d+)?:\d\d:\d\d",
    ),
    Sign(
        "finished",
        "stopping|early stop",
        r"\bstopping[ _](?:early|due to|training)|\bearly stop(?:ping)?(?: triggered| at | after |[.!]*$)"
        r"|^stopping\. best iteration|early stopping, best iteration",
    ),
    Sign(
        "resumed",
        "resum|restor|continuing|loaded checkpoint",
        r"(?<!not )(?<!be )\bresum(?:ing|ed)\b(?! download)|\bresume (?:training )?from \S"
        r"|\brestor(?:ing|ed) .*(?:checkpoint|ckpt)"
        r"|continuing training from|loaded checkpoint .*(?:epoch|iteration|step)",
    ),
    Sign(
        "checkpoint",
        "saving|save|checkpoint|snapshotting|writing model",
        r"\bsav(?:ing|ed)\b|\bsave (?:the )?(?:model|checkpoint|ckpt|best)|\bcheckpointing (?:at|to|\w+\.\.)"
        r"|\bsnapshotting\b|\bwriting (?:model|checkpoint)|\bloading checkpoint",
    ),
    Sign(
        "evaluating",
        "eval|valid|test|sampling|generating|task/s",
        r"\b(?:evaluating|validating|testing|sampling|generating)\b|\btask/s"
        r"|\b(?:run(?:ning)?|begin|start(?:ing)?) (?:\w+ )?(?:eval|valid|test)"
        r"|(?:^|[\s\[(*])(?:eval(?:uate|uation)?|valid(?:ation)?|test)(?:[\])]|: +[\[\d]| dataloader"
        r"| results|\.\.\.)",
    ),
)
