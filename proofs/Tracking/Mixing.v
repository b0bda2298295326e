(** * The mixing lemma

    On trial [t] the path's expert has at least [beta t q] times the weight that it had in the
    posterior [q] of its last use. So the gains telescope for each expert separately, from [1/n]
    up to at most 1, and each of the [m] experts costs [ln n] only once. *)

Require Export Boundlab.Tracking.Bayes Boundlab.Tracking.Updates.

Section MixingLemma.
  Context {n T k m : nat} {e : nat -> nat} (P : path n T k m e).
  Variables (beta : nat -> nat -> R) (f v : nat -> vector).
  Hypotheses (Hf : nonnegative f) (Hv : dominates n beta f v).
  Hypothesis Hbeta : forall t, (t < T)%nat -> 0 < beta t (recalled e t).

  (** The weight of expert [i] just after its last use before trial [t]. *)
  Let kept t i := posteriors n f v (last_use e t i) i.
  Let credit t := sum n (fun i => ln (kept t i) + ln (INR n)).

  Lemma ln_uniform i : ln (uniform n i) = - ln (INR n).
  Proof. unfold uniform. rewrite <- ln_reciprocal. f_equal. lra. Qed.

  Lemma mixing_step t :
    (t < T)%nat -> 0 < f t (e t) -> (forall i, 0 < kept t i) ->
    (forall i, 0 < kept (S t) i) /\ 0 < dot n (v t) (f t) /\
    - ln (dot n (v t) (f t)) <=
    - ln (f t (e t)) + ln (1 / beta t (recalled e t)) + credit (S t) - credit t.
  Proof.
    intros Ht Hpos Hkept. pose proof (path_expert P t Ht) as He. pose proof (Hbeta t Ht) as B.
    assert (D : beta t (recalled e t) * kept t (e t) <= v t (e t))
      by (apply Hv; [apply last_use_le | easy]).
    assert (Q : 0 < beta t (recalled e t) * kept t (e t)) by auto using Rmult_lt_0_compat.
    assert (0 < v t (e t)) by lra.
    destruct (mix_loss_identity n (v t) (f t) (e t)) as (Z & G & E); auto; [apply Hv |].
    assert (K : forall i,
      kept (S t) i = if e t =? i then v t i * gain n (v t) (f t) i else kept t i)
      by (intros i; unfold kept; simpl; now destruct (e t =? i)).
    repeat split; [| easy |].
    - intros i. rewrite K. destruct (Nat.eqb_spec (e t) i) as [<- |]; [nra | easy].
    - unfold credit at 1. rewrite (sum_except (e t) n _ (fun i => ln (kept t i) + ln (INR n))).
      + apply ln_le in D; [| easy]. rewrite ln_mult in D by easy.
        rewrite K, Nat.eqb_refl, ln_mult, ln_reciprocal by easy. unfold credit. lra.
      + easy.
      + intros i _ Hi. rewrite K. destruct (Nat.eqb_spec (e t) i); congruence.
  Qed.

  Lemma final_credit : (forall i, 0 < kept T i) -> credit T <= INR m * ln (INR n).
  Proof.
    intros Hkept. apply Rle_trans with (sum n (fun i => if used T e i then ln (INR n) else 0)).
    - apply sum_le. intros i Hi. assert (L : ln (kept T i) <= ln 1).
      { apply ln_le; [easy |]. apply (weight_range n (posteriors n f v (last_use e T i))); [| easy].
        apply posteriors_distribution; [lia | easy | intros; apply Hv]. }
      rewrite ln_1 in L. unfold used, kept in *.
      destruct (last_use e T i); simpl in *; [rewrite ln_uniform |]; lra.
    - rewrite sum_by_count, (path_pool P). lra.
  Qed.

  Theorem mixing_lemma : tracks n T f v e (INR m * ln (INR n) + scheme_cost beta T e).
  Proof.
    intros Hpos.
    assert (Inv : forall t, (t <= T)%nat -> (forall i, 0 < kept t i) /\
      sum t (fun s => - ln (dot n (v s) (f s))) <=
      sum t (fun s => - ln (f s (e s))) + scheme_cost beta t e + credit t).
    { induction t; intros Ht.
      - split; [intros; apply uniform_pos, (path_experts P) |]. unfold credit, kept, scheme_cost.
        simpl. rewrite sum_zero; [lra |]. intros. rewrite ln_uniform. ring.
      - destruct IHt as [K I]; [lia |]. destruct (mixing_step t) as (K' & _ & M); auto.
        split; [easy |]. unfold scheme_cost, recalled in *. simpl. lra. }
    split.
    - intros t Ht. split; [apply Hv |]. apply mixing_step; auto. apply Inv. lia.
    - destruct (Inv T) as [K%final_credit I]; [easy | lra].
  Qed.
End MixingLemma.

Theorem mixing_past_pays {n T k m e} (P : path n T k m e) eta l u beta :
  scheme beta -> scheme_finite beta T e ->
  pays (MixingPast u beta) n T eta l e (INR m * ln (INR n) + scheme_cost beta T e).
Proof.
  intros Hbeta Hfinite. apply (mixing_lemma P); [apply factors_nonnegative | |].
  - apply mixing_dominates; auto using (path_experts P), factors_nonnegative.
  - intros t Ht. specialize (Hfinite t Ht). pose proof (last_use_le e t (e t)).
    pose proof (proj1 (Hbeta t) (last_use e t (e t)) ltac:(lia)). unfold recalled. lra.
Qed.

(** ** Schemes that keep [1 - alpha] for the newest posterior *)

Lemma keeping_scheme alpha older :
  0 <= alpha <= 1 -> (forall t, distribution (S t) (older (S t))) -> scheme (keeping alpha older).
Proof.
  intros Ha H [| t]; [split; unfold keeping; simpl; intros; lra |].
  destruct (H t) as [Hpos Hsum]. unfold keeping. change (S t =? 0) with false. cbv iota. split.
  - intros q Hq. destruct (Nat.eqb_spec q (S t)); [lra |]. specialize (Hpos q ltac:(lia)). nra.
  - change (sum (S (S t)) ?g) with (sum (S t) g + g (S t)). cbv beta.
    rewrite Nat.eqb_refl, (sum_ext _ _ (fun q => alpha * older (S t) q)), sum_scale, Hsum; [ring |].
    intros q Hq. destruct (Nat.eqb_spec q (S t)); [lia | easy].
Qed.

Lemma keeping_newest alpha older t : keeping alpha older (S t) (S t) = 1 - alpha.
Proof. unfold keeping. now rewrite Nat.eqb_refl. Qed.

Lemma keeping_older alpha older t q :
  (q <= t)%nat -> keeping alpha older (S t) q = alpha * older (S t) q.
Proof. intros H. unfold keeping. destruct (Nat.eqb_spec q (S t)); [lia | easy]. Qed.

(** Such a scheme pays for the boundaries, and at each shift for how far back it looks. *)
Lemma keeping_scheme_cost {n T k m e} (P : path n T k m e) alpha older (price : nat -> R) :
  allows (INR T) (INR k) alpha ->
  (forall t, (S t < T)%nat -> shift e t = true ->
     0 < older (S t) (recalled e (S t)) /\ - ln (older (S t) (recalled e (S t))) <= price t) ->
  (forall t, (t < T)%nat -> 0 < keeping alpha older t (recalled e t)) /\
  scheme_cost (keeping alpha older) T e <=
  boundaries (INR T) (INR k) alpha + over_shifts T e price.
Proof.
  intros Ha Hprice.
  assert (B : forall t, (S t < T)%nat -> let b := keeping alpha older (S t) (recalled e (S t)) in
    0 < b /\ ln (1 / b) <= (if shift e t then ln (1 / alpha) else ln (1 / (1 - alpha))) +
                           (if shift e t then price t else 0)).
  { intros t Ht. destruct (shift e t) eqn:E; cbv zeta.
    - pose proof (allows_shift Ha (some_shift P t Ht E)). destruct (Hprice t Ht E).
      rewrite keeping_older, !ln_reciprocal, ln_mult by auto using recalled_at_shift. nra.
    - pose proof (allows_stay Ha (some_stay P t Ht E)).
      rewrite recalled_at_stay, keeping_newest by easy. lra. }
  split.
  - intros [| t] Ht; [apply Rlt_0_1 | now apply B].
  - unfold scheme_cost, boundaries, over_shifts. rewrite (sum_over_trials P), <- (sum_by_shifts P).
    change (keeping alpha older 0 _) with 1.
    rewrite ln_reciprocal, ln_1, Ropp_0, Rplus_0_l, <- sum_plus.
    apply sum_le. intros t Ht. apply B. lia.
Qed.

Theorem keeping_cost {n T k m e} (P : path n T k m e) f v alpha older (price : nat -> R) :
  nonnegative f -> dominates n (keeping alpha older) f v -> allows (INR T) (INR k) alpha ->
  (forall t, (S t < T)%nat -> shift e t = true ->
     0 < older (S t) (recalled e (S t)) /\ - ln (older (S t) (recalled e (S t))) <= price t) ->
  tracks n T f v e (INR m * ln (INR n) + boundaries (INR T) (INR k) alpha + over_shifts T e price).
Proof.
  intros Hf Hv Ha Hprice. destruct (keeping_scheme_cost P alpha older price Ha Hprice).
  eapply tracks_weaken; [now apply (mixing_lemma P _ f v Hf Hv) | lra].
Qed.
