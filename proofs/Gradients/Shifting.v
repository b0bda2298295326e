(** * Mixing past posteriors, against sequences of mixtures

    A trial's mix loss is a mixture's loss plus the rise in the mean logarithm of the weights, under
    that mixture. So each bound counts what the mixing step takes from that mean. *)

From Boundlab Require Export Gradients.Convexity Tracking.Sharing Tracking.Past.

Definition spread (n : nat) (f : vector) : R := highest n f - lowest n f.

Definition mean_ln (n : nat) (u w : vector) : R := dot n u (fun i => ln (w i)).

(** How far the summed mix loss of the weights [v] is above the loss of the mixtures [u]. *)
Definition excess (n T : nat) (f v u : nat -> vector) : R :=
  sum T (fun t => - ln (dot n (v t) (f t)) + mean_ln n (u t) (f t)).

Lemma moved_nonneg n u u' : 0 <= moved n u u'.
Proof. apply quotient_nonneg; [apply sum_nonneg; intros; apply Rabs_pos | lra]. Qed.

(** The weight that stays on its expert pays [stay], and the weight that moves pays [move]. *)
Lemma across_a_boundary n u u' w v stay move :
  distribution n u -> distribution n u' ->
  (forall i, (i < n)%nat ->
     ln (w i) <= 0 /\ ln (w i) - ln (v i) <= stay /\ (u i < u' i -> - ln (v i) <= move)) ->
  mean_ln n u w - mean_ln n u' v <= stay + (move - stay) * moved n u u'.
Proof.
  intros [U SU] [U' SU'] H.
  assert (L : sum n (fun i => u i * ln (w i) + -1 * (u' i * ln (v i))) <=
              sum n (fun i => (stay - move) / 2 * u i + (stay + move) / 2 * u' i +
                              (move - stay) / 2 * Rabs (u' i - u i))).
  { apply sum_le. intros i Hi. destruct (H i Hi) as (W & S & M).
    specialize (U i Hi). specialize (U' i Hi). destruct (Rlt_le_dec (u i) (u' i)) as [Up |].
    - specialize (M Up). rewrite Rabs_right by lra. nra.
    - rewrite Rabs_left1 by lra. nra. }
  rewrite !sum_plus, !sum_scale, SU, SU' in L. unfold mean_ln, dot, moved. lra.
Qed.

Section Mixing.
  Variables (n : nat) (beta : nat -> nat -> R) (f : nat -> vector).
  Hypotheses (Hn : (1 <= n)%nat) (Hbeta : scheme beta) (Hf : forall t i, 0 < f t i).
  Let v := mixing Mix n beta f.
  Let w := posteriors n f v.

  Lemma dominated : dominates n beta f v.
  Proof. apply mixing_dominates; auto. now left. Qed.

  Lemma loss_update t i :
    (i < n)%nat -> 0 < v t i ->
    0 < w (S t) i /\ ln (w (S t) i) = ln (v t i) + ln (f t i) - ln (dot n (v t) (f t)).
  Proof.
    intros Hi Hv. destruct (mix_loss_identity n (v t) (f t) i) as (_ & G & E); auto using Rlt_le.
    { apply dominated. }
    cbv [w posteriors posterior]. rewrite ln_mult by easy. split; nra.
  Qed.

  Lemma posterior_positive q i : (i < n)%nat -> 0 < w q i /\ 0 < v q i.
  Proof.
    intros Hi. induction q as [q IH] using lt_wf_ind.
    assert (W : forall s, (s <= q)%nat -> 0 < w s i).
    { intros [| s] Hs; [now apply uniform_pos | now apply loss_update, IH]. }
    split; [auto |].
    destruct (positive_term (S q) (beta q)) as (s & Hs & B); [rewrite (proj2 (Hbeta q)); lra |].
    eapply Rlt_le_trans; [| apply (proj2 (dominated q) s); lia].
    apply Rmult_lt_0_compat; [easy | apply W; lia].
  Qed.

  Lemma posterior_range q i : (i < n)%nat -> 0 < w q i <= 1.
  Proof.
    intros Hi. split; [now apply posterior_positive |]. apply (weight_range n); [| easy].
    apply posteriors_distribution; [easy | now left | intros; apply dominated].
  Qed.

  Lemma ln_posterior q i : (i < n)%nat -> ln (w q i) <= 0.
  Proof. intros Hi. rewrite <- ln_1. apply ln_le; now apply posterior_range. Qed.

  Section OneMixture.
    Variable u : vector.
    Hypothesis Hu : distribution n u.

    Lemma mean_ln_start : mean_ln n u (w O) = - ln (INR n).
    Proof. rewrite <- (ln_uniform O). exact (mean_const n u Hu (ln (uniform n O))). Qed.

    Lemma mean_ln_nonpos q : mean_ln n u (w q) <= 0.
    Proof. rewrite <- (mean_const n u Hu 0). apply mean_le; auto using ln_posterior. Qed.

    Lemma mean_ln_recalled t q :
      (q <= t)%nat -> 0 < beta t q -> ln (beta t q) + mean_ln n u (w q) <= mean_ln n u (v t).
    Proof.
      intros Hq B. rewrite <- (Rmult_1_l (mean_ln n u (w q))). unfold mean_ln, dot.
      rewrite <- mean_affine by easy. apply mean_le; [easy |]. intros i Hi.
      pose proof (posterior_range q i Hi). rewrite Rmult_1_l, <- ln_mult by easy.
      apply ln_le; [nra | now apply dominated].
    Qed.

    Lemma mean_ln_update t :
      - ln (dot n (v t) (f t)) + mean_ln n u (f t) = mean_ln n u (w (S t)) - mean_ln n u (v t).
    Proof.
      set (z := ln (dot _ _ _)). unfold mean_ln, dot.
      rewrite (sum_ext n (fun i => u i * ln (w (S t) i))
                 (fun i => u i * ln (v t i) + u i * (- z + 1 * ln (f t i)))), sum_plus, mean_affine;
        [ring | easy |].
      intros i Hi. destruct (loss_update t i) as [_ ->]; [easy | now apply posterior_positive |].
      unfold z. ring.
    Qed.
  End OneMixture.

  (** The means telescope for each mixture of the pool, from [- ln n] up to at most 0. *)
  Theorem pool_follows {N T k m e} pool :
    path N T k m e -> mixtures n N pool -> (forall t, (t < T)%nat -> 0 < beta t (recalled e t)) ->
    excess n T f v (fun t => pool (e t)) <= INR m * ln (INR n) + scheme_cost beta T e.
  Proof.
    intros P U B. pose (credit t j := mean_ln n (pool j) (w (last_use e t j)) + ln (INR n)).
    assert (Inv : forall t, (t <= T)%nat ->
      excess n t f v (fun t => pool (e t)) <= sum N (credit t) + scheme_cost beta t e).
    { induction t as [| t IH]; intros Ht.
      - rewrite (sum_zero N); [cbv [excess scheme_cost sum]; lra |].
        intros j Hj. unfold credit. cbn [last_use]. rewrite mean_ln_start by auto. ring.
      - specialize (IH ltac:(lia)). pose proof (path_expert P t Ht) as He.
        pose proof (mean_ln_recalled _ (U _ He) t _ (last_use_le e t (e t)) (B t Ht)).
        rewrite (sum_except (e t) N _ (credit t)); [| easy |].
        + unfold excess, scheme_cost in *. cbn [sum]. unfold credit at 2 3. cbn [last_use].
          rewrite Nat.eqb_refl, mean_ln_update, ln_reciprocal by auto. lra.
        + intros j _ Hj. unfold credit. cbn [last_use].
          destruct (Nat.eqb_spec (e t) j); congruence. }
    assert (L : sum N (credit T) <= sum N (fun j => if used T e j then ln (INR n) else 0)).
    { apply sum_le. intros j Hj%U. unfold credit, used.
      destruct (last_use e T j) as [| q]; cbn [Nat.eqb negb].
      - rewrite mean_ln_start by easy. lra.
      - pose proof (mean_ln_nonpos _ Hj (S q)). lra. }
    rewrite sum_by_count, (path_pool P) in L. specialize (Inv T (le_n _)). lra.
  Qed.

  (** A scheme that charges [cost t] across each boundary. *)
  Lemma boundaries_follow T u cost :
    mixtures n (S T) u ->
    (forall t, (t < T)%nat ->
       mean_ln n (u t) (w (S t)) - mean_ln n (u (S t)) (v (S t)) <= cost t) ->
    excess n (S T) f v u <= ln (INR n) + sum T cost.
  Proof.
    intros U H. pose proof (mean_ln_nonpos _ (U T (le_n _)) (S T)) as Last.
    enough (excess n (S T) f v u <= ln (INR n) + sum T cost + mean_ln n (u T) (w (S T))) by lra.
    clear Last. unfold excess. induction T as [| T IH].
    - assert (B : beta O O = 1) by (destruct (Hbeta O) as [_ B]; simpl in B; lra).
      pose proof (mean_ln_recalled _ (U O (le_n _)) O O (le_n _) ltac:(lra)) as L.
      rewrite B, ln_1, mean_ln_start in L by auto. cbn [sum]. rewrite mean_ln_update by auto. lra.
    - specialize (IH ltac:(red; auto) ltac:(auto)). specialize (H T (le_n _)). cbn [sum] in *.
      rewrite (mean_ln_update (u (S T))) by auto. lra.
  Qed.
End Mixing.

Theorem fixed_share_follows n T alpha f u :
  (1 <= n)%nat -> (1 <= T)%nat -> 0 <= alpha <= 1 -> (forall t i, 0 < f t i) -> mixtures n T u ->
  let k := total_moved n T u in
  (alpha = 0 -> k = 0) ->
  excess n T f (mixing Mix n (keeping alpha start_vector) f) u <=
  ln (INR n) + k * ln (INR n / alpha) + (INR T - 1 - k) * ln (1 / (1 - alpha + alpha / INR n)).
Proof.
  intros Hn HT Ha Hf U. destruct T as [| T]; [lia |]. unfold total_moved.
  replace (S T - 1)%nat with T by lia. intros Still. pose proof (start_vector_scheme alpha Ha) as B.
  set (move := ln (INR n / alpha)). set (stay := ln (1 / _)).
  eapply Rle_trans; [apply boundaries_follow with
    (cost := fun t => stay + (move - stay) * moved n (u t) (u (S t))); auto |].
  2: rewrite sum_plus, sum_const, sum_scale, S_INR; lra.
  intros t Ht. apply across_a_boundary; [apply U; lia .. |]. intros i Hi.
  split; [now apply ln_posterior |]. pose proof (posterior_range n _ f Hn B Hf (S t) i Hi) as W.
  rewrite fixed_share_recursion. cbn [posteriors] in *. unfold blend, uniform.
  set (w := posterior _ _ _ i) in *. pose proof (uniform_pos n i Hn) as N. unfold uniform in N.
  pose proof (INR_ge_1 n Hn). split.
  - assert (S : 0 < 1 - alpha + alpha / INR n) by nra. assert (0 <= alpha / INR n) by nra.
    pose proof (ln_le ((1 - alpha + alpha / INR n) * w) ((1 - alpha) * w + alpha * / INR n)
                  ltac:(nra) ltac:(nra)) as L.
    rewrite ln_mult in L by easy. unfold stay. rewrite ln_reciprocal. lra.
  - intros Up. assert (A : 0 < alpha).
    { destruct (Req_dec alpha 0) as [Z%Still |]; [exfalso | lra].
      pose proof (term_le_sum T _ t (fun t _ => moved_nonneg n (u t) (u (S t))) Ht) as M.
      pose proof (term_le_sum n _ i (fun i _ => Rabs_pos (u (S t) i - u t i)) Hi) as I.
      cbv beta in *. rewrite Z in M. rewrite Rabs_right in I by lra. unfold moved in M. lra. }
    pose proof (ln_le (alpha / INR n) ((1 - alpha) * w + alpha * / INR n)
                  ltac:(nra) ltac:(nra)) as L.
    unfold move. rewrite ln_div in * by lra. lra.
Qed.

(** ** From mix losses to regret *)

Lemma history_causal u n beta f h t :
  (forall s, (s < t)%nat -> f s = h s) -> history u n beta f t = history u n beta h t.
Proof. induction t; intros H; [easy |]. cbn [history]. rewrite IHt, H; auto. Qed.

Lemma mixing_causal u beta n eta : causal (tracking (MixingPast u beta) n eta).
Proof.
  intros g h t H. cbv [tracking weights mixing]. f_equal. apply history_causal.
  intros s Hs. unfold factors. now rewrite H.
Qed.

Theorem tracking_regret beta C n T eta x y u cost :
  (1 <= n)%nat -> scheme beta -> 0 < eta -> sloped_game C n T x y -> mixtures n T u ->
  (forall f, (forall t i, 0 < f t i) -> excess n T f (mixing Mix n beta f) u <= cost) ->
  let p := descent (tracking (MixingPast Mix beta) n eta) C n x y in
  mixture_loss C n T p x y - mixture_loss C n T u x y <=
  cost / eta + eta / 8 * sum T (fun t => spread n (gradient C n (p t) (x t) (y t)) ^ 2).
Proof.
  intros Hn Hbeta Heta G U H p. pose (g t := gradient C n (p t) (x t) (y t)).
  pose (f t i := exp (- eta * g t i)).
  assert (Hf : forall t i, 0 < f t i) by (intros; apply exp_pos).
  assert (E : p = mixing Mix n beta f) by apply descent_on_gradients, mixing_causal.
  assert (D : forall t, distribution n (p t)) by (rewrite E; now apply dominated).
  specialize (H f Hf). rewrite <- E in H. unfold excess in H.
  eapply Rle_trans; [apply (gradient_trick C n T x y p u G); auto |]. fold g.
  rewrite (sum_ext T _ (fun t => eta * mix n (p t) eta (g t) + - eta * dot n (u t) (g t))),
    sum_plus, !sum_scale in H.
  2: { intros t _. f_equal; [unfold mix, f; field; lra |].
       rewrite <- dot_scale. apply dot_ext. intros. apply ln_exp. }
  assert (linear_loss n T p g <= sum T (fun t => mix n (p t) eta (g t)) +
                                 eta / 8 * sum T (fun t => spread n (g t) ^ 2)).
  { rewrite <- sum_scale, <- sum_plus. apply sum_le. intros t Ht.
    apply gap_by_range; [apply D | easy | apply between_extremes]. }
  assert (sum T (fun t => mix n (p t) eta (g t)) - linear_loss n T u g <= cost / eta)
    by (apply le_div; unfold linear_loss; lra).
  unfold g in *. lra.
Qed.
