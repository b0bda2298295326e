(** * Exponential weights, on losses of any size *)

Require Import FunctionalExtensionality.
From Boundlab Require Export Gradients.Convexity.

Lemma exponentiated_causal n prior eta : causal (exponentiated n prior eta).
Proof.
  intros g h t H. unfold exponentiated. f_equal. extensionality i. unfold from_prior, hedge, record.
  rewrite (sum_ext t _ (fun s => h s i)); [easy |]. intros. now rewrite H.
Qed.

Lemma linear_loss_fixed n T u g : linear_loss n T (fun _ => u) g = dot n u (record g T).
Proof.
  unfold linear_loss, dot, record. rewrite sum_exchange. apply sum_ext. intros. apply sum_scale.
Qed.

Section Exponentiated.
  Variables (C : convex_loss) (n T : nat) (prior u : vector) (eta : R).
  Variables (x : nat -> vector) (y : nat -> R).
  Hypotheses (Hprior : positive_prior n prior) (Hu : distribution n u) (Heta : 0 < eta).
  Let p := descent (exponentiated n prior eta) C n x y.
  Let g t := gradient C n (p t) (x t) (y t).

  Lemma exponentiated_plays : p = exponentiated n prior eta g.
  Proof. apply descent_on_gradients, exponentiated_causal. Qed.

  Lemma exponentiated_distribution t : distribution n (p t).
  Proof. rewrite exponentiated_plays. now apply prior_weights. Qed.

  (** [size t] is the square of the length of an interval that holds the gradient. *)
  Lemma exponentiated_linear size :
    (forall t, (t < T)%nat -> exists a b,
       size t = (b - a) ^ 2 /\ forall i, (i < n)%nat -> a <= g t i <= b) ->
    linear_loss n T p g - linear_loss n T (fun _ => u) g <=
    divergence n u prior / eta + eta / 8 * sum T size.
  Proof.
    intros H. rewrite linear_loss_fixed, exponentiated_plays.
    apply (regret_to_mixture n prior g eta); auto.
    intros t (a & b & -> & ?)%H ?. now apply gap_by_range.
  Qed.

  Theorem exponentiated_regret size :
    sloped_game C n T x y ->
    (forall t, (t < T)%nat -> exists a b,
       size t = (b - a) ^ 2 /\ forall i, (i < n)%nat -> a <= g t i <= b) ->
    mixture_loss C n T p x y - mixture_loss C n T (fun _ => u) x y <=
    divergence n u prior / eta + eta / 8 * sum T size.
  Proof.
    intros G H. eapply Rle_trans; [| apply exponentiated_linear, H].
    apply gradient_trick; auto using exponentiated_distribution.
  Qed.
End Exponentiated.

Theorem square_loss_bound n T prior u eta x y :
  positive_prior n prior -> distribution n u -> 0 < eta < 2 -> advice_within 0 1 n T x ->
  let C := Scored Square in
  mixture_loss C n T (descent (exponentiated n prior eta) C n x y) x y <=
  mixture_loss C n T (fun _ => u) x y / (1 - eta / 2) + divergence n u prior / eta.
Proof.
  intros Hprior Hu Heta G C. set (p := descent _ _ _ _ _). pose (d t := dot n (p t) (x t) - y t).
  pose (g t := gradient C n (p t) (x t) (y t)). pose (c := 1 - eta / 2).
  assert (L : linear_loss n T p g - linear_loss n T (fun _ => u) g <=
              divergence n u prior / eta + eta / 8 * sum T (fun t => (2 * d t) ^ 2)).
  { apply exponentiated_linear; try easy. intros t Ht. fold p. unfold gradient. simpl slope.
    fold (d t). destruct (Rle_dec 0 (d t)); [exists 0, (2 * d t) | exists (2 * d t), 0];
      (split; [ring | intros i ?%(G t i Ht); nra]). }
  enough (mixture_loss C n T p x y - mixture_loss C n T (fun _ => u) x y / c <=
          linear_loss n T p g - linear_loss n T (fun _ => u) g -
          eta / 8 * sum T (fun t => (2 * d t) ^ 2)) by (fold c; lra).
  clear L G. unfold mixture_loss, linear_loss. induction T as [| T IH]; cbn [sum]; [lra |].
  unfold g at 2 4, gradient. rewrite !dot_scale. unfold C at 2 4 5 6, d at 2.
  cbn [charge slope value loss_of]. set (a := dot n (p T) (x T)). set (b := dot n u (x T)).
  pose proof (quotient_nonneg _ c (pow2_ge_0 (c * (a - y T) - (b - y T))) ltac:(unfold c; lra))
    as Q.
  replace (_ ^ 2 / c) with (c * (a - y T) ^ 2 - 2 * (a - y T) * (b - y T) + (y T - b) ^ 2 / c) in Q
    by (field; unfold c; lra).
  unfold c at 1 in Q. lra.
Qed.
