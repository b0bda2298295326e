(** * The catalogue's theorems about the learners that update on gradients *)

From Boundlab Require Export Gradients.Exponentiated Gradients.Projected Gradients.Shifting.
From Boundlab Require Export Generated.GradientStatements.

Theorem eg_proof : eg_statement.
Proof.
  red. intros. apply exponentiated_regret; auto. intros t _.
  exists (lowest n (g t)), (highest n (g t)). split; [easy | apply between_extremes].
Qed.

Theorem eg_square_proof : eg_square_statement.
Proof. red. intros C n T eta x y prior u [<- | []]. intros. now apply square_loss_bound. Qed.

Theorem eg_portfolio_proof : eg_portfolio_statement.
Proof.
  red. intros C n T eta x y prior u [<- | []] G X Hprior Hu. intros.
  replace (9 * eta * INR T / 8) with (eta / 8 * sum T (fun _ => 9)) by (rewrite sum_const; lra).
  apply exponentiated_regret; auto. intros t Ht. fold p.
  assert (M : 1 / 2 <= dot n (p t) (x t) <= 2)
    by (apply mean_between; [now apply exponentiated_distribution | auto]).
  unfold gradient. simpl slope. set (mean := dot n (p t) (x t)) in *.
  assert (/ mean * mean = 1) by (field; lra). assert (0 < / mean <= 2) by nra.
  exists (- / mean / 2 - 3), (- / mean / 2). split; [ring |]. intros i ?%(X t i Ht). nra.
Qed.

Theorem ogd_proof : ogd_statement.
Proof. red. intros. now apply projected_regret with (centre := fun t => sum n (g t) / INR n). Qed.

Theorem fixed_share_eg_proof : fixed_share_eg_statement.
Proof.
  red. intros C n T eta alpha tau x y u _ _ G U. intros.
  assert (1 <= n)%nat by now apply at_least_one. assert (1 <= T)%nat by now apply at_least_one.
  apply (tracking_regret (keeping alpha start_vector)); auto; [apply start_vector_scheme; lra |].
  intros f Hf. apply fixed_share_follows; auto. lra.
Qed.

Theorem uniform_past_eg_proof : uniform_past_eg_statement.
Proof.
  red. intros C n T k m eta alpha tau x y N e pool _ _ G P U. intros.
  assert (1 <= n)%nat by now apply at_least_one.
  assert (scheme (keeping alpha uniform_past)).
  { apply keeping_scheme; [lra |]. intros t. apply (uniform_distribution (S t)). lia. }
  apply (tracking_regret (keeping alpha uniform_past)); auto.
  { intros t Ht. now apply U, (path_expert P). }
  intros f Hf. destruct (keeping_scheme_cost P alpha uniform_past (fun _ => ln (INR T - 1)))
    as [Hpos Hcost]; [repeat split; lra | intros; now apply (uniform_past_price P) |].
  rewrite (over_shifts_const P) in Hcost. unfold boundaries in Hcost.
  eapply Rle_trans; [apply pool_follows with (4 := P); auto | lra].
Qed.
