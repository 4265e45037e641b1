# Writes mmrm.json: REML with Satterthwaite's degrees of freedom, on the first 45 participants. Run it in this folder.
d <- merge(read.csv("trial.csv")[1:45, c("id", "arm", "x")], read.csv("visits.csv"))
d <- transform(d, id = factor(id), week = factor(week), arm = factor(arm, c("placebo", "low", "high")))
fit <- mmrm::mmrm(y ~ 0 + week + week:(arm + x) + us(week | id), d, optimizer = "nlminb")
answers <- coef(summary(fit))
writeLines(jsonlite::toJSON(data.frame(estimate = answers[, 1], se = answers[, 2], df = answers[, 3]), digits = 7, pretty = TRUE), "mmrm.json")
