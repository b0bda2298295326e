(** * The catalogue's theorems about the bandits *)

From Boundlab Require Export Bandits.Totals Generated.BanditStatements.

Theorem exp3_proof : exp3_statement.
Proof.
  red. intros. eapply Rle_trans; [apply constant_losses_regret |];
    auto using in_unit, at_least_one; lra.
Qed.

Theorem exp3_tuned_proof : exp3_tuned_statement.
Proof.
  red. intros n T eta l **. eapply Rle_trans; [now apply exp3_proof |].
  pose proof (ln_pos (INR n)). assert (0 < INR n * INR T) by nra.
  assert (square : eta * eta = 2 * ln (INR n) / (INR n * INR T))
    by (subst eta; apply sqrt_sqrt, le_div; lra).
  replace (ln (INR n)) with (eta * eta * INR n * INR T / 2) by (rewrite square; field; lra).
  replace (2 * INR n * INR T * _) with (eta * (INR n * INR T) * (eta * (INR n * INR T))) by field.
  rewrite sqrt_square by nra. right. field. lra.
Qed.

Theorem anytime_exp3_proof : anytime_exp3_statement.
Proof.
  red. intros n T l **. destruct (Nat.eq_dec n 1) as [-> | several].
  - pose proof (sqrt_pos (INR 1 * INR T * ln (INR 1))).
    assert (loss <= best) by (apply one_arm; intros; apply softmin_distribution; lia).
    subst regret. lra.
  - apply anytime_losses_regret; auto using in_unit, at_least_one.
    apply Rle_ge, (le_INR 2). assert (0 < n)%nat by now apply at_least_one. lia.
Qed.

Theorem exp3_gains_proof : exp3_gains_statement.
Proof. red. intros. apply best_arm_regret; auto using in_unit, at_least_one. Qed.

Theorem exp3_s_proof : exp3_s_statement.
Proof. red. intros. apply path_regret with m; auto using in_unit, at_least_one. Qed.

Theorem exp3_ix_proof : exp3_ix_statement.
Proof.
  red. intros. eapply Rle_trans; [apply constant_losses_regret |];
    auto using in_unit, at_least_one; lra.
Qed.
