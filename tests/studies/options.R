# The established tools' estimates and standard errors for options.py, which pipes in the cases as JSON.
effect_of <- function(fit, name = "arm1") unname(coef(summary(fit))[name, 1:2])

fit_one <- function(case) {
  has <- function(...) any(c(...) %in% case$options)
  d <- transform(read.csv(case$file), arm = factor(arm), site = factor(site), id = factor(id), sex = known_sex)
  clustered <- has("sites", "randomized clusters")
  right <- paste("arm", if (has("adjust")) "+ x + sex", if (clustered) "+ (1 | site)")
  model <- function(left, more = "") as.formula(paste(left, "~", right, more))
  glm_of <- function(formula, family, rows = d) {
    if (clustered) lme4::glmer(formula, rows, family, nAGQ = 9) else glm(formula, family, rows)
  }
  # Imputing from covariates that the primary model lacks has no counterpart in one regression.
  if (has("impute") && has("candidates")) return(NULL)
  effect <- switch(case$outcome,
    "normal" = , "log-normal" = {
      formula <- model(if (case$outcome == "normal") "y" else "log(y)")
      effect_of(if (clustered) lme4::lmer(formula, d) else lm(formula, d))
    },
    "Student t" = {
      if (clustered) return(NULL)
      start <- lm(model("y"), d)
      x <- model.matrix(start)
      y <- start$model$y
      deviance <- function(p) -sum(dt((y - x %*% p[-(1:2)]) / exp(p[1]), exp(p[2]), log = TRUE) - p[1])
      best <- optim(c(log(sigma(start)), 2, coef(start)), deviance, method = "BFGS", hessian = TRUE, control = list(reltol = 1e-14, maxit = 2000))
      unname(c(best$par["arm1"], sqrt(solve(best$hessian[-2, -2])["arm1", "arm1"])))
    },
    "odds ratio" = effect_of(glm_of(model("y"), binomial)),
    "risk ratio" = effect_of(glm_of(model("y"), binomial("log"))),
    "Poisson" = effect_of(glm_of(model("y", "+ offset(log(exposure))"), poisson)),
    "negative binomial" = {
      suppressPackageStartupMessages(library(lme4))
      effect_of((if (clustered) glmer.nb else MASS::glm.nb)(model("y", "+ offset(log(exposure))"), data = d))
    },
    "ordinal" = effect_of(if (clustered) ordinal::clmm(model("factor(y)"), data = d, nAGQ = 9) else MASS::polr(model("factor(y)"), d, Hess = TRUE)),
    "time to event" = {
      # The exact model of times seen at visits. Efron's approximation in coxph and coxme is out by up to 2 SEs here.
      seen <- d[!is.na(d$y), ]
      periods <- do.call(rbind, lapply(unique(seen$y[seen$status == 1]), function(visit) {
        transform(seen[seen$y >= visit, ], event = status * (y == visit), visit = visit)
      }))
      effect_of(glm_of(model("event", "+ factor(visit)"), binomial("cloglog"), periods))
    },
    "repeated" = {
      long <- reshape(d, paste0("y", c(2, 4, 8)), "y", "week", "id", times = c(2, 4, 8), direction = "long")
      long$week <- factor(long$week)
      long$y <- long$y / c(100, 10, 1)[long$week] # mmrm does not converge on visits of such different scales
      fit <- mmrm::mmrm(as.formula(paste("y ~ 0 + week + week:(", right, ") + us(week | id)")), long)
      effect_of(fit, "week8:arm1")
    }
  )
  found <- list(effect = effect)
  if (case$outcome == "time to event" && !clustered && !has("adjust")) {
    curves <- survival::survfit(survival::Surv(y, status) ~ arm, d)
    at <- summary(curves, times = 8)
    means <- summary(curves, rmean = 8)$table
    found$survival_difference <- c(diff(at$surv[1:2]), sqrt(sum(at$std.err[1:2]^2)))
    found$rmst_difference <- unname(c(diff(means[1:2, "rmean"]), sqrt(sum(means[1:2, "se(rmean)"]^2))))
  }
  found
}

cases <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)
answers <- setNames(lapply(cases, fit_one), sapply(cases, `[[`, "name"))
cat(jsonlite::toJSON(answers, digits = 6))
